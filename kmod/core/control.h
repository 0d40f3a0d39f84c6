/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The control worker makes every change to state that users share.
 *
 * Users can slow their own threads down without bound: by priority, by cgroup, or
 * by handling a page fault themselves. So those threads never hold a lock that
 * others need. They hand the change to one kernel worker, and wait.
 */
#ifndef RAWPMU_CORE_CONTROL_H
#define RAWPMU_CORE_CONTROL_H

#include <linux/mutex.h>

#include "request.h"

/* Only the worker and core/cpu.c take it. Others may assert it. */
extern struct mutex rawpmu_control_lock;

int rawpmu_control_init(void);
void rawpmu_control_exit(void);

/*
 * Has the worker run @function(@req, @arg), under rawpmu_control_lock and with
 * the caller's credentials, and returns its result. It cannot fail or be
 * interrupted. In the worker itself it is a plain call. @req may be NULL.
 *
 * All other requests wait for @function. So it must not touch user memory, charge a
 * memory cgroup, or wait for a user's thread, except through the kernel's own locks.
 */
int rawpmu_control(struct rawpmu_request *req,
		   int (*function)(struct rawpmu_request *req, void *arg), void *arg);

/* In the worker, the task that it is serving. Anywhere else, current. */
struct task_struct *rawpmu_requester(void);

/* The ids of @task's process and of @task, as that task sees them. */
pid_t rawpmu_visible_pid(struct task_struct *task);
pid_t rawpmu_visible_tid(struct task_struct *task);

#endif
