// SPDX-License-Identifier: GPL-2.0
/* Runs a command, and prints the last branch before each of its syscalls. */
#include <err.h>
#include <rawpmu.h>
#include <stdio.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
	struct rawpmu *pmu = rawpmu_open();
	const struct rawpmu_record *record;
	int got, status;

	if (!pmu || rawpmu_trace(pmu, NULL) || rawpmu_spawn(pmu, argv + 1, NULL, NULL) < 0)
		errx(125, "%s", rawpmu_error());

	while ((got = rawpmu_read(pmu, &record, -1)) > 0) {
		const struct rawpmu_branch *newest = rawpmu_branches(record);

		if (record->type == RAWPMU_RECORD_ENTER && record->nr_branches)
			printf("thread %u: syscall %d after %#llx -> %#llx\n",
			       record->tid, record->syscall.nr, newest->from, newest->to);
	}
	if (got < 0)
		errx(125, "%s", rawpmu_error());

	rawpmu_close(pmu);
	wait(&status);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
