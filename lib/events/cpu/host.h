/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Identifies the machine that we run on. Each architecture has its own host-*.c. */
#ifndef RAWPMU_EVENTS_CPU_HOST_H
#define RAWPMU_EVENTS_CPU_HOST_H

#include <errno.h>

#include "core/failure.h"
#include "events/cpu/cpu.h"

#if defined(__x86_64__) || defined(__i386__)
int cpu_identify_host(struct cpu *cpu);

/* 0 if the CPU does not say. */
int64_t host_tsc_hz(void);
#else
static inline int cpu_identify_host(struct cpu *cpu)
{
	return rawpmu_fail(EOPNOTSUPP, "only an x86 machine can identify itself: give a CPU id");
}

static inline int64_t host_tsc_hz(void)
{
	return 0;
}
#endif

#endif
