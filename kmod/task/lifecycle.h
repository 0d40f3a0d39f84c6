/* SPDX-License-Identifier: GPL-2.0 */
/* The probes that follow threads through fork, exec and exit. */
#ifndef RAWPMU_TASK_LIFECYCLE_H
#define RAWPMU_TASK_LIFECYCLE_H

#include <linux/binfmts.h>

#include "compat/tracepoints.h"

/* The contexts that follow threads; rawpmu_thread_lock. */
extern struct list_head rawpmu_following_contexts;

void rawpmu_probe_fork(void *data, struct task_struct *creator, struct task_struct *child);
RAWPMU_NEWTASK_PROBE(rawpmu_probe_newtask);
void rawpmu_probe_exec(void *data, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *bprm);
RAWPMU_EXIT_PROBE(rawpmu_probe_exit);

#endif
