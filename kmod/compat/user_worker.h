/* SPDX-License-Identifier: GPL-2.0 */
/* PF_USER_WORKER, for kernels that have only io_uring's flag. */
#ifndef RAWPMU_COMPAT_USER_WORKER_H
#define RAWPMU_COMPAT_USER_WORKER_H

#include <linux/sched/task_stack.h>

#ifndef PF_USER_WORKER
#define PF_USER_WORKER	PF_IO_WORKER
#endif

/* A thread that the kernel adds to a process, and that runs no user code: io_uring's or vhost's. */
static inline bool rawpmu_is_user_worker(const struct task_struct *task)
{
	return READ_ONCE(task->flags) & PF_USER_WORKER;
}

/* On Power, Linux 6.1 gives a user worker none. */
static inline bool rawpmu_has_user_regs(struct task_struct *task)
{
	return !IS_ENABLED(CONFIG_PPC) || task_pt_regs(task);
}

#endif
