/* SPDX-License-Identifier: GPL-2.0 */
/* task_work_add(), which not every kernel exports. */
#ifndef RAWPMU_COMPAT_TASK_WORK_H
#define RAWPMU_COMPAT_TASK_WORK_H

#include <linux/sched.h>
#include <linux/task_work.h>

/*
 * Runs @work before @task next returns to user mode. @task is current and not
 * exiting, or has yet to run: its list is then still open, and it needs no kick.
 */
static inline void rawpmu_task_work_add(struct task_struct *task, struct callback_head *work)
{
#ifdef HAVE_TASK_WORK_ADD
	WARN_ON_ONCE(task_work_add(task, work, TWA_RESUME));
#else
	work->next = READ_ONCE(task->task_works);
	while (!try_cmpxchg(&task->task_works, &work->next, work))
		cpu_relax();
	set_tsk_thread_flag(task, TIF_NOTIFY_RESUME);
#endif
}

#endif
