/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a process may be dumped, which later kernels keep outside its mm. */
#ifndef RAWPMU_COMPAT_DUMPABLE_H
#define RAWPMU_COMPAT_DUMPABLE_H

#include <linux/sched.h>
#include <linux/sched/coredump.h>

#ifdef HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>

/* The caller has a reference to @task, and to its @mm. */
static inline bool rawpmu_owner_may_dump(struct task_struct *task, struct mm_struct *mm)
{
	const struct task_exec_state *state;
	bool dumpable;

	rcu_read_lock();
	state = rcu_dereference(task->exec_state);
	dumpable = state && READ_ONCE(state->dumpable) == TASK_DUMPABLE_OWNER;
	rcu_read_unlock();
	return dumpable;
}
#else
static inline bool rawpmu_owner_may_dump(struct task_struct *task, struct mm_struct *mm)
{
	return get_dumpable(mm) == SUID_DUMP_USER;
}
#endif

static inline bool rawpmu_owner_may_dump_current(void)
{
	return rawpmu_owner_may_dump(current, current->mm);
}

#endif
