/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What /proc says of a thread. */
#ifndef RAWPMU_UTIL_PROC_TASK_H
#define RAWPMU_UTIL_PROC_TASK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* In a mask, signal N is bit N - 1. */
struct task_status {
	pid_t pid, tracer;
	uid_t uid, euid;
	long threads, seccomp_mode, seccomp_filters;
	bool dead;
	bool is_trapped;	/* in a ptrace stop */
	uint64_t pending, shared_pending, blocked, ignored, caught;
};

/* False, with all fields zero, if the thread is gone. */
bool task_read_status(pid_t tid, struct task_status *status);

/* These two leave the result alone if the thread is gone. */
void task_read_comm(pid_t tid, char *comm, size_t size);
void task_read_cpu(pid_t tid, unsigned int *cpu);

/* Visits a process's threads until a visit returns false. False if they cannot be listed. */
bool task_visit_threads(pid_t pid, bool (*visit)(pid_t tid, void *arg), void *arg);

#endif /* RAWPMU_UTIL_PROC_TASK_H */
