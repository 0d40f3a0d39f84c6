/* SPDX-License-Identifier: GPL-2.0 */
/*
 * MSR access. The plain forms make no call and pass no tracepoint: while kernel
 * branches are recorded, each branch on the way would push an older one out.
 */
#ifndef RAWPMU_X86_MSR_IO_H
#define RAWPMU_X86_MSR_IO_H

#include "x86/compat/cpuid.h"
#include "x86/compat/msr.h"

static __always_inline u64 rawpmu_rdmsr(u32 msr)
{
	return __rdmsr(msr);
}

static __always_inline void rawpmu_wrmsr(u32 msr, u64 value)
{
	native_wrmsrq(msr, value);
}

/* These return nonzero on a fault. */
static inline int rawpmu_rdmsr_safe(u32 msr, u64 *value)
{
	return rdmsrq_safe(msr, value);
}

static inline int rawpmu_wrmsr_safe(u32 msr, u64 value)
{
	return wrmsrq_safe(msr, value);
}

#endif
