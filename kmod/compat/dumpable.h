/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a process may be dumped, which later kernels keep outside its mm. */
#ifndef RAWPMU_COMPAT_DUMPABLE_H
#define RAWPMU_COMPAT_DUMPABLE_H

#include <linux/sched.h>
#include <linux/sched/coredump.h>

#ifdef HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>

/* Only a task's own exec replaces its state. */
static inline bool rawpmu_owner_may_dump_current(void)
{
	const struct task_exec_state *state = rcu_dereference_protected(current->exec_state, true);

	return READ_ONCE(state->dumpable) == TASK_DUMPABLE_OWNER;
}
#else
static inline bool rawpmu_owner_may_dump_current(void)
{
	return get_dumpable(current->mm) == SUID_DUMP_USER;
}
#endif

#endif
