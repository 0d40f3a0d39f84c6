/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs that we may run on, by their type of core. */
#ifndef CORE_TYPES_H
#define CORE_TYPES_H

#include <stdbool.h>

#include "common/cpus.h"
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

/* From the processor family. The second leaves us running on that CPU. */
bool cpu_is_hybrid(void);
unsigned int core_type_of(int cpu, __u32 *first_atom);

#endif /* CORE_TYPES_H */
