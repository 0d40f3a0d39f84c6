// SPDX-License-Identifier: GPL-2.0
/*
 * usage: measure [--time] SECTION...
 *        measure --list
 *
 * Prints rows of the benchmark for the machine that it runs on, as root. "run"
 * calls it, from the top of the checkout.
 */
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "cpus.h"

static const struct section {
	const char *name;
	void (*run)(void);
} sections[] = {
	{ "syscalls", bench_syscalls },
	{ "unchosen", bench_unchosen },
	{ "switch", bench_switch },
	{ "idle", bench_idle },
	{ "counters", bench_counters },
	{ "msrs", bench_msrs },
	{ "memory", bench_memory },
	{ "scaling", bench_scaling },
	{ "histories", bench_histories },
	{ "programs", bench_programs },
};

static const struct section *find_section(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		if (!strcmp(sections[i].name, name))
			return &sections[i];
	errx(2, "no section \"%s\"", name);
}

int main(int argc, char **argv)
{
	bool timed = argc > 1 && !strcmp(argv[1], "--time");

	if (argc == 2 && !strcmp(argv[1], "--list")) {
		for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
			puts(sections[i].name);
		return 0;
	}

	pin_to_cpu(READER_CPU);
	choose_meter(timed);
	for (int i = 1 + timed; i < argc; i++) {
		const struct section *section = find_section(argv[i]);
		pid_t pid;

		/* A process for each, so that none inherits an event or a context. */
		fprintf(stderr, "rawpmu: measuring %s\n", section->name);
		pid = MUST(fork());
		if (!pid) {
			section->run();
			return 0;
		}
		if (wait_for(pid))
			errx(1, "section %s failed", section->name);
	}
	return 0;
}
