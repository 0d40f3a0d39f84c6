/* SPDX-License-Identifier: GPL-2.0 */
/* The probes whose prototypes differ between kernels. */
#ifndef RAWPMU_COMPAT_TRACEPOINTS_H
#define RAWPMU_COMPAT_TRACEPOINTS_H

#ifdef HAVE_EXIT_GROUP_DEAD
#define RAWPMU_EXIT_PROBE(name)	void name(void *data, struct task_struct *task, bool group_dead)
#else
#define RAWPMU_EXIT_PROBE(name)	void name(void *data, struct task_struct *task)
#endif

#ifdef HAVE_U64_CLONE_FLAGS
#define RAWPMU_NEWTASK_PROBE(name) void name(void *data, struct task_struct *task, u64 flags)
#else
#define RAWPMU_NEWTASK_PROBE(name) \
	void name(void *data, struct task_struct *task, unsigned long flags)
#endif

#endif
