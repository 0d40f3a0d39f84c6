/* SPDX-License-Identifier: GPL-2.0 */
/* The MSR accessors, which later kernels have renamed. */
#ifndef RAWPMU_X86_COMPAT_MSR_H
#define RAWPMU_X86_COMPAT_MSR_H

#include <asm/msr.h>

#ifndef HAVE_MSRQ
#define native_wrmsrq	native_wrmsrl
#define rdmsrq_safe	rdmsrl_safe
#define wrmsrq_safe	wrmsrl_safe
#endif

#endif
