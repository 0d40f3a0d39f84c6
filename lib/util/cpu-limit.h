/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How many CPUs a machine can have. */
#ifndef RAWPMU_UTIL_CPU_LIMIT_H
#define RAWPMU_UTIL_CPU_LIMIT_H

#include <sched.h>

/* The largest NR_CPUS that Linux can be built with on x86, powerpc or arm64. */
#define CPU_LIMIT	8192

/* One cpu_set_t holds only 1024 CPUs. Use the CPU_*_S() macros with sizeof(struct cpu_mask). */
struct cpu_mask {
	cpu_set_t sets[CPU_LIMIT / CPU_SETSIZE];
};

#endif /* RAWPMU_UTIL_CPU_LIMIT_H */
