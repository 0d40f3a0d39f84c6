/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of CPUs, and running on them. */
#ifndef CPUS_H
#define CPUS_H

#include <stdint.h>

#include "cpu-limit.h"

/* In ascending order, and each CPU once. The caller free()s the ids. */
struct cpus {
	uint32_t *ids;
	uint32_t count;
};

/* A list such as 0,2-5. Anything else is a usage error that names "what". */
struct cpus parse_cpus(const char *what, const char *list);

struct cpus online_cpus(void);

/* Narrows our affinity, which children inherit, to these CPUs. */
void stay_on_cpus(struct cpus cpus);

struct cpu_mask only_cpu(int cpu);

/* Moves the calling thread, and its later children, or dies. */
void run_on(const struct cpu_mask *cpus);

#endif /* CPUS_H */
