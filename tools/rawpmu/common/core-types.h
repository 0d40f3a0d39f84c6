/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs that we may run on, by their type of core. */
#ifndef CORE_TYPES_H
#define CORE_TYPES_H

#include <sched.h>

#include "cpu-limit.h"
#include "rawpmu-count.h"

#define MAX_CORE_TYPES	4

struct core_type {
	unsigned int type;		/* RAWPMU_CORE_* on a hybrid, otherwise 0 */
	struct rawpmu_core_info info;	/* all zero if it has no counters */
	struct cpu_mask cpus;
	int first_cpu;
	int other_cpu;			/* of another type if possible; -1 if there is none */
};

/* Returns how many types there are, or dies. */
unsigned int find_core_types(struct core_type types[MAX_CORE_TYPES]);

struct cpu_mask only_cpu(int cpu);

/* Moves the calling thread, and its later children, or dies. */
void run_on(const struct cpu_mask *cpus);

struct cpuid_leaf {
	unsigned int eax, ebx, ecx, edx;
};

/* Subleaf 0 on this CPU. All zero past the last basic or extended leaf. */
struct cpuid_leaf read_cpuid(unsigned int number);

#endif /* CORE_TYPES_H */
