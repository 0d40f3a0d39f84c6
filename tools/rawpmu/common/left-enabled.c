// SPDX-License-Identifier: GPL-2.0
/* Describes the counters that another program left enabled. */
#include <stdio.h>

#include "common/left-enabled.h"
#include "common/message.h"

static void print_counters(FILE *file, const char *kind, uint32_t counters)
{
	const char *separator = counters & (counters - 1) ? "s " : " ";

	if (counters)
		fprintf(file, "%s%s counter", ftell(file) ? " and " : "", kind);
	for (; counters; counters &= counters - 1, separator = ",")
		fprintf(file, "%s%d", separator, __builtin_ctz(counters));
}

char *describe_left_enabled(const struct rawpmu_count_reset *found)
{
	char *text = NULL;
	size_t size;
	FILE *file = allocated(open_memstream(&text, &size));

	print_counters(file, "general", (uint32_t)found->counters);
	print_counters(file, "fixed", found->counters >> 32);
	if (found->nr_cpus > 1)
		fprintf(file, " on %u CPUs", found->nr_cpus);
	else
		fprintf(file, " on CPU %u", found->first_cpu);
	fclose(file);
	return allocated(text);
}
