// SPDX-License-Identifier: GPL-2.0
/*
 * usage: bpf-peer FILE CMD...
 *
 * Runs CMD under the BPF peer, whose reader only counts the syscalls. FILE gets the count.
 */
#include <stdio.h>

#include "../monitor.h"

static void run_command(void *arg)
{
	char **command = arg;

	execvp(*command, command);
	err(127, "%s", *command);
}

int main(int argc, char **argv)
{
	struct job job = { .monitor = &bpf_monitor, .work = run_command, .arg = argv + 2 };
	FILE *file = argc > 2 ? fopen(argv[1], "we") : NULL;

	if (!file)
		errx(2, "usage: bpf-peer FILE CMD...");
	run_job(&job);
	fprintf(file, "%lu\n", job.entries);
	return MUST(fclose(file));
}
