/* SPDX-License-Identifier: GPL-2.0 */
/* Ways to get a process's branch history at its syscalls: ours, and the peers'. */
#ifndef BENCH_MONITOR_H
#define BENCH_MONITOR_H

#include "bench.h"
#include "cpus.h"

struct job;

/**
 * struct monitor - one way
 * @attach: to a process that is waiting to start
 * @prepare: if set, runs in that process once it is attached
 * @follow: reads until it has ended, cleans up, and returns its wait status
 */
struct monitor {
	void (*attach)(struct job *job);
	void (*prepare)(void);
	int (*follow)(struct job *job);
};

/**
 * struct job - work for a process on WORK_CPU
 * @monitor: what watches it; NULL for nothing
 * @config: for rawpmu_monitor. The peers record every entry, and no exit.
 * @work: gets @arg, and must leave its results in shared memory
 * @arg: for @work and @visit
 * @visit: if set, gets the history at each entry, newest first
 * @pid: set by run_job()
 * @entries: how many the monitor delivered
 */
struct job {
	const struct monitor *monitor;
	struct rawpmu_trace_config config;
	void (*work)(void *arg);
	void *arg;
	void (*visit)(void *arg, long nr, const struct rawpmu_branch *branches, unsigned int count);
	pid_t pid;
	unsigned long entries;
};

extern const struct monitor rawpmu_monitor, bpf_monitor, ptrace_monitor;

void run_job(struct job *job);

/* For monitors. */
void deliver(struct job *job, long nr, const struct rawpmu_branch *branches, unsigned int count);

/* The cost of @call in a job that needs only its monitor and configuration set. */
struct call_cost cost_in_job(struct job *job, struct call call, size_t count);

/* /dev/cpu/WORK_CPU/msr */
int open_msr_device(void);

#endif
