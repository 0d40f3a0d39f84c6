/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A feature is something that a context does with the threads that it follows:
 * tracing or counting. This folder knows features only through these hooks.
 */
#ifndef RAWPMU_TASK_FEATURE_H
#define RAWPMU_TASK_FEATURE_H

#include "core/context.h"

struct linux_binprm;
struct rawpmu_thread;

/* Where a task is when it joins a scope. The other probes of that place run afterwards. */
enum rawpmu_join_point {
	RAWPMU_JOIN_FROM_USER,	/* at a syscall's entry, or at a signal */
	RAWPMU_JOIN_AT_EXEC,
	RAWPMU_JOIN_AT_SYSCALL_EXIT,
};

/**
 * struct rawpmu_feature - one feature's hooks. Those from @start on are optional.
 * @follows_workers: it also wants the threads that the kernel adds to a process
 * @permitted: whether the requester may attach threads
 * @state_size: the bytes that it needs in each thread; see rawpmu_thread_state()
 * @find_conflict: checks whether another context is in the way of attaching @task.
 *	Returns NULL, a thread that must end first, or an ERR_PTR(). It runs under
 *	RCU, and again under rawpmu_thread_lock.
 * @init: sets up a thread's zeroed state before it is linked. @creator is NULL
 *	if it is being attached; otherwise this runs in the creator's fork probe. @task is
 *	NULL too if the thread is for a scope's reserve, and the context may then be closed.
 * @load: gives the hardware to the current task's thread
 * @unload: takes it back from all the threads that this CPU has loaded
 * @start: prepares for the context's first thread, in the control worker
 * @stop: undoes that, once no thread is left
 * @begin_attach: runs before a process's threads are attached, unless they are to
 *	start at an exec. It may sleep, and the context's attach_lock is held.
 * @end_attach: runs afterwards, likewise
 * @makes_threads_wait: whether a slow reader holds up the context's threads. Only tracing has it.
 * @join: current has joined a scope, with a thread from its reserve, and has task work
 * @fork: the thread has created @task. @child is NULL if that is not followed, and
 *	@flags, which are RAWPMU_FORK_*, then say why. It does not run for user workers.
 * @prepare_exec: runs just before @exec, with interrupts off but no lock held
 * @exec: the thread has started a new program, and had the id @old_tid before. It does
 *	not run if a secure exec ends the thread.
 * @end: the thread has been unlinked, and no CPU has it loaded
 * @release: its last reference has gone. It may never have had @init.
 * @task_work: runs before the thread returns to user mode, after
 *	rawpmu_task_work_queue(). It may sleep.
 *
 * @load, @unload, @join, @fork, @exec and @end run with interrupts off, the first two also in
 * the context switch. During @join, @fork and @exec the thread is not loaded. @state_size,
 * @find_conflict, @init and @release may run in a probe, and @release under the lock of a queue.
 */
struct rawpmu_feature {
	bool follows_workers;
	int (*permitted)(struct rawpmu_request *req);
	size_t (*state_size)(const struct rawpmu_context *ctx);
	struct rawpmu_thread *(*find_conflict)(struct rawpmu_request *req,
					       struct task_struct *task, bool privileged);
	void (*init)(struct rawpmu_thread *thread, struct task_struct *task,
		     const struct rawpmu_thread *creator);
	void (*load)(struct rawpmu_thread *thread);
	void (*unload)(void);

	int (*start)(struct rawpmu_context *ctx);
	void (*stop)(struct rawpmu_context *ctx);
	void (*begin_attach)(struct rawpmu_context *ctx, struct task_struct *task);
	void (*end_attach)(struct rawpmu_context *ctx, struct task_struct *task, bool attached);
	bool (*makes_threads_wait)(const struct rawpmu_context *ctx);
	void (*join)(struct rawpmu_thread *thread, enum rawpmu_join_point point);
	void (*fork)(struct rawpmu_thread *thread, struct rawpmu_thread *child,
		     struct task_struct *task, u32 flags);
	void (*prepare_exec)(struct rawpmu_thread *thread);
	void (*exec)(struct rawpmu_thread *thread, u32 old_tid, const struct linux_binprm *bprm);
	void (*end)(struct rawpmu_thread *thread, enum rawpmu_end_reason reason, u32 status);
	void (*release)(struct rawpmu_thread *thread);
	void (*task_work)(struct rawpmu_thread *thread);
};

static inline unsigned int rawpmu_next_feature(const struct rawpmu_context *ctx, unsigned int id)
{
	while (id < RAWPMU_NR_FEATURES && !ctx->features[id])
		id++;
	return id;
}

/* Visits the features that @ctx has set up, by their enum rawpmu_feature_id. */
#define rawpmu_for_each_feature(id, ctx)					\
	for ((id) = rawpmu_next_feature(ctx, 0); (id) < RAWPMU_NR_FEATURES;	\
	     (id) = rawpmu_next_feature(ctx, (id) + 1))

/* Calls @hook of each of them that has it. */
#define rawpmu_call_features(ctx, hook, ...) do {				\
	unsigned int __id;							\
										\
	rawpmu_for_each_feature(__id, ctx) {					\
		if ((ctx)->features[__id]->hook)				\
			(ctx)->features[__id]->hook(__VA_ARGS__);		\
	}									\
} while (0)

static inline bool rawpmu_follows_workers(const struct rawpmu_context *ctx)
{
	unsigned int id;

	rawpmu_for_each_feature(id, ctx) {
		if (ctx->features[id]->follows_workers)
			return true;
	}
	return false;
}

#endif
