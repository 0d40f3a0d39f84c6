// SPDX-License-Identifier: GPL-2.0
/* Parses lists of CPUs, and sets our affinity. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/cpus.h"
#include "common/message.h"
#include "common/options.h"
#include "cpu-limit.h"

#define ONLINE_LIST	"/sys/devices/system/cpu/online"

struct cpus parse_cpus(const char *what, const char *list)
{
	struct cpus cpus = { .ids = allocated(calloc(CPU_LIMIT, sizeof(*cpus.ids))) };
	bool chosen[CPU_LIMIT] = {};

	parse_ranges(what, what, list, chosen, CPU_LIMIT);
	for (uint32_t cpu = 0; cpu < CPU_LIMIT; cpu++) {
		if (chosen[cpu])
			cpus.ids[cpus.count++] = cpu;
	}
	return cpus;
}

struct cpus online_cpus(void)
{
	FILE *file = fopen(ONLINE_LIST, "re");
	struct cpus cpus;
	char *line = NULL;
	size_t room = 0;

	if (!file || getline(&line, &room, file) < 0)
		die("cannot read %s: %m", ONLINE_LIST);
	fclose(file);
	cpus = parse_cpus(ONLINE_LIST, line);
	free(line);
	return cpus;
}

void stay_on_cpus(struct cpus cpus)
{
	struct cpu_mask allowed, chosen = {};

	for (uint32_t i = 0; i < cpus.count; i++)
		CPU_SET_S(cpus.ids[i], sizeof(chosen), chosen.sets);
	if (sched_getaffinity(0, sizeof(allowed), allowed.sets))
		die("cannot read the CPU affinity: %m");
	CPU_AND_S(sizeof(allowed), allowed.sets, allowed.sets, chosen.sets);
	if (sched_setaffinity(0, sizeof(allowed), allowed.sets))
		die("cannot set the CPU affinity: %m");
}

struct cpu_mask only_cpu(int cpu)
{
	struct cpu_mask mask = {};

	CPU_SET_S(cpu, sizeof(mask), mask.sets);
	return mask;
}

void run_on(const struct cpu_mask *cpus)
{
	if (sched_setaffinity(0, sizeof(*cpus), cpus->sets))
		die("cannot move to another CPU: %m");
}
