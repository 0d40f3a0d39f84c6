// SPDX-License-Identifier: GPL-2.0
/* The kernel's memory for each thread, and what more threads or contexts do to a record. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "monitor.h"

#define THREADS		200
#define CONTEXTS	20
#define CALLS		500

struct crowd {
	unsigned int threads;
	double slab_bytes;	/* that their creation took */
	double record_work;
};

static char cgroup[64];

static FILE *open_in_cgroup(const char *name, const char *mode)
{
	char path[96];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", cgroup, name);
	file = fopen(path, mode);
	if (!file)
		err(1, "%s", path);
	return file;
}

/* A cgroup's count is of objects, so slabs that were part empty do not blur it. */
static double slab_bytes(void)
{
	static const char key[] = "slab_unreclaimable ";
	FILE *file;
	char line[80];

	/* The kernel folds its per-CPU counts in every two seconds. */
	sleep(3);
	file = open_in_cgroup("memory.stat", "re");
	while (fgets(line, sizeof(line), file)) {
		if (!strncmp(line, key, strlen(key))) {
			fclose(file);
			return strtod(line + strlen(key), NULL);
		}
	}
	errx(1, "memory.stat has no %s", key);
}

static void weigh_threads(void *arg)
{
	FILE *members = open_in_cgroup("cgroup.procs", "we");
	struct crowd *crowd = arg;

	fputs("0", members);
	MUST(fclose(members));
	start_threads(crowd->threads);
	crowd->slab_bytes = slab_bytes();
}

static double slab_per_thread(const struct monitor *monitor, uint32_t flags, unsigned int threads)
{
	struct crowd *crowd = allocate_shared(sizeof(*crowd));
	struct job job = {
		.monitor = monitor,
		.config.flags = flags | RAWPMU_TRACE_ARGS | RAWPMU_TRACE_IDENTITY,
		.work = weigh_threads,
		.arg = crowd,
	};

	snprintf(cgroup, sizeof(cgroup), "/sys/fs/cgroup/rawpmu-bench-XXXXXX");
	if (!mkdtemp(cgroup))
		err(1, "cannot make a cgroup");
	crowd->threads = threads;
	run_job(&job);
	MUST(rmdir(cgroup));
	return crowd->slab_bytes / threads;
}

void bench_memory(void)
{
	double untraced, few, many, timed;

	run_shell("echo +memory >/sys/fs/cgroup/cgroup.subtree_control");
	few = slab_per_thread(&rawpmu_monitor, 0, THREADS) - slab_per_thread(NULL, 0, THREADS);
	untraced = slab_per_thread(NULL, 0, 10 * THREADS);
	many = slab_per_thread(&rawpmu_monitor, 0, 10 * THREADS) - untraced;
	timed = slab_per_thread(&rawpmu_monitor, RAWPMU_TRACE_TIMING, 10 * THREADS) - untraced;

	print_row("Kernel memory for each traced thread", "at most 8 KiB",
		  many <= 8192 && timed <= 8192 ? MET : MISSED, "%s bytes; %s with `--timing`",
		  number(many), number(timed));
	print_row("The same, from 200 threads to 2,000", "linear",
		  many <= few * 1.1 ? MET : MISSED, "%s bytes each, then %s", number(few),
		  number(many));
}

static void call_in_crowd(void *arg)
{
	struct crowd *crowd = arg;

	start_threads(crowd->threads - 1);
	crowd->record_work = cost_of_call((struct call){ .nr = SYS_getppid, .hops = 4 },
					  CALLS).median.work;
}

static double call_among(const struct monitor *monitor, unsigned int threads)
{
	struct crowd *crowd = allocate_shared(sizeof(*crowd));

	crowd->threads = threads;
	run_job(&(struct job){ .monitor = monitor, .work = call_in_crowd, .arg = crowd });
	return crowd->record_work;
}

/* Each traces a process that sleeps. Both last as long as this section. */
static void add_contexts(unsigned int count)
{
	while (count--) {
		struct rawpmu_trace_config config = {
			.size = sizeof(config), .ring_size = RAWPMU_MIN_RING_SIZE
		};
		pid_t pid = MUST(fork());
		struct rawpmu *pmu;

		if (!pid) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			closefrom(STDIN_FILENO);
			pause();
			_exit(0);
		}
		pmu = open_context();
		MUST_PMU(rawpmu_trace(pmu, &config));
		MUST_PMU(rawpmu_attach(pmu, pid, 0));
	}
}

static void print_growth(const char *work, double few, double many)
{
	print_row(work, "within 10%", judge_counts(many <= few * 1.1), "%s %s, then %s",
		  number(few), work_unit(), number(many));
}

void bench_scaling(void)
{
	double base = call_among(NULL, 1), few;

	few = call_among(&rawpmu_monitor, THREADS) - base;
	print_growth("Entry and exit, from 200 threads to 2,000", few,
		     call_among(&rawpmu_monitor, 10 * THREADS) - base);

	add_contexts(CONTEXTS - 1);
	few = call_among(&rawpmu_monitor, 1) - base;
	add_contexts(9 * CONTEXTS);
	print_growth("Entry and exit, from 20 contexts to 200", few,
		     call_among(&rawpmu_monitor, 1) - base);
}
