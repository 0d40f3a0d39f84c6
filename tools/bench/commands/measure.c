// SPDX-License-Identifier: GPL-2.0
/*
 * usage: measure PART...
 *
 * Prints a table of what single calls cost on the machine that it runs on. It
 * needs root, and the top of the checkout as its directory.
 */
#include <stdio.h>
#include <string.h>

#include "../bench.h"
#include "../cpus.h"

static const struct part {
	const char *name;
	void (*run)(void);
} parts[] = {
	{ "syscalls", bench_syscalls },
	{ "unchosen", bench_unchosen },
	{ "arguments", bench_arguments },
	{ "switch", bench_switch },
	{ "idle", bench_idle },
	{ "counters", bench_counters },
	{ "msrs", bench_msrs },
	{ "memory", bench_memory },
	{ "scaling", bench_scaling },
	{ "histories", bench_histories },
};

static const struct part *find_part(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (!strcmp(parts[i].name, name))
			return &parts[i];
	errx(2, "no part \"%s\"", name);
}

int main(int argc, char **argv)
{
	pin_to_cpu(READER_CPU);
	choose_meter();
	calibrate_meter();
	puts("| Work | Target | Measured | |\n|---|---|---|---|");
	MUST(fflush(stdout));
	for (int i = 1; i < argc; i++) {
		const struct part *part = find_part(argv[i]);
		/* A process for each, so that none inherits an event or a context. */
		pid_t pid = MUST(fork());

		if (!pid) {
			part->run();
			return 0;
		}
		if (wait_for(pid))
			errx(1, "part %s failed", part->name);
	}
	return 0;
}
