// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/cpus.h"
#include "common/message.h"
#include "common/options.h"
#include "cpu-limit.h"

#define ONLINE_LIST	"/sys/devices/system/cpu/online"

struct choice {
	const char *what;
	bool chosen[CPU_LIMIT];
};

static void choose_range(const char *item, void *arg)
{
	char *copy = allocated(strdup(item)), *end = copy;
	struct choice *choice = arg;
	uint64_t first = parse_number(choice->what, strsep(&end, "-"), 0, CPU_LIMIT - 1);
	uint64_t last = end ? parse_number(choice->what, end, first, CPU_LIMIT - 1) : first;

	while (first <= last)
		choice->chosen[first++] = true;
	free(copy);
}

struct cpus parse_cpus(const char *what, const char *list)
{
	struct cpus cpus = { .ids = allocated(calloc(CPU_LIMIT, sizeof(*cpus.ids))) };
	struct choice choice = { .what = what };

	parse_list(what, list, choose_range, &choice);
	for (uint32_t cpu = 0; cpu < CPU_LIMIT; cpu++) {
		if (choice.chosen[cpu])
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
	size_t size = CPU_ALLOC_SIZE(CPU_LIMIT);
	cpu_set_t *allowed = allocated(calloc(1, size)), *chosen = allocated(calloc(1, size));

	for (uint32_t i = 0; i < cpus.count; i++)
		CPU_SET_S(cpus.ids[i], size, chosen);
	if (sched_getaffinity(0, size, allowed))
		die("cannot read the CPU affinity: %m");
	CPU_AND_S(size, allowed, allowed, chosen);
	if (sched_setaffinity(0, size, allowed))
		die("cannot set the CPU affinity: %m");
	free(allowed);
	free(chosen);
}
