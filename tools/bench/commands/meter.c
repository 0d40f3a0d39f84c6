// SPDX-License-Identifier: GPL-2.0
/*
 * usage: meter CMD...
 *
 * Runs CMD without its standard output, and prints four numbers: the instructions,
 * MSR accesses and XSAVES of all CPUs meanwhile, and CMD's peak memory in KiB.
 * Where there are no meters, the first is CMD's CPU time in nanoseconds.
 */
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "../bench.h"

/* A CPU can read only its own meters. */
static struct cost read_all_meters(void)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	struct cost sum = {};
	cpu_set_t allowed;

	MUST(sched_getaffinity(0, sizeof(allowed), &allowed));
	for (int cpu = 0; counting && cpu < cpus; cpu++) {
		struct cost cost;

		pin_to_cpu(cpu);
		cost = read_meters();
		sum.work += cost.work;
		sum.msrs += cost.msrs;
		sum.xsaves += cost.xsaves;
	}
	MUST(sched_setaffinity(0, sizeof(allowed), &allowed));
	return sum;
}

static double nanoseconds(struct timeval time)
{
	return time.tv_sec * 1e9 + time.tv_usec * 1e3;
}

int main(int argc, char **argv)
{
	struct cost start, cost;
	struct rusage usage;
	int status;

	if (argc < 2)
		errx(2, "usage: meter CMD...");
	/* CMD inherits this. In a long run, khugepaged would add 2 MiB that CMD never used. */
	if (getenv("BENCH_SMALL_PAGES"))
		MUST(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
	choose_meter();

	start = read_all_meters();
	if (!MUST(fork())) {
		MUST(dup2(MUST(open("/dev/null", O_WRONLY | O_CLOEXEC)), STDOUT_FILENO));
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	MUST(wait3(&status, 0, &usage));
	cost = cost_above(read_all_meters(), start);
	if (status)
		errx(1, "%s failed, with wait status %#x", argv[1], status);

	if (!counting)
		cost.work = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
	printf("%.0f %.0f %.0f %ld\n", cost.work, cost.msrs, cost.xsaves, usage.ru_maxrss);
	return 0;
}
