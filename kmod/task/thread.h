/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that contexts follow, and how to find them. */
#ifndef RAWPMU_TASK_THREAD_H
#define RAWPMU_TASK_THREAD_H

#include <linux/hashtable.h>
#include <linux/rcuwait.h>
#include <linux/refcount.h>

#include "feature.h"

/**
 * struct rawpmu_attachment - the terms on which a thread is followed. Children inherit them.
 * @id: numbers the request that attached it or its ancestor
 * @follow: its children are attached too
 * @privileged: that requester had CAP_SYS_PTRACE
 * @needs_ptrace: it is followed only thanks to that capability, as it is in another
 *	process or has made a secure exec. A snapshot of it needs the capability too.
 * @awaits_exec: it is neither traced nor counted until its next exec
 */
struct rawpmu_attachment {
	u32 id;
	bool follow;
	bool privileged;
	bool needs_ptrace;
	bool awaits_exec;
};

/* For the attach under way, if it is of other processes and all that they create. */
static inline struct rawpmu_attachment rawpmu_privileged_attachment(const struct rawpmu_context *ctx)
{
	return (struct rawpmu_attachment){
		.id = ctx->last_attach_id,
		.follow = true,
		.privileged = true,
		.needs_ptrace = true,
	};
}

/**
 * struct rawpmu_thread - one task, as one context follows it
 * @hash: in rawpmu_threads
 * @task: the key. It holds no reference, so only compare it.
 * @ctx: holds a reference
 * @node: in the context's threads. Whoever unlinks the thread may then use it. Before it
 *	is linked, it may be in a scope's reserve.
 * @ref: one for being linked, one for pending task work, and the features' own
 * @pid: in the context's PID namespace
 * @tid: likewise
 * @attachment: how it came to be followed
 * @evicted: its scope is about to end it, and no CPU loads it again
 * @unlinked: it has ended, or is about to
 * @cached: its memory is from the threads' own cache, not from kmalloc
 * @work_pending: @work is queued
 * @work: its task work
 * @rcu: frees it
 * @wait: where a feature's task work may wait. It is woken when the thread ends, and
 *	when the process that opened the context exits.
 * @spare: set aside for its next child, since a probe cannot allocate
 * @states: each feature's own part, in the same allocation; otherwise NULL
 *
 * Links change under rawpmu_thread_lock. The rest belongs to the task itself,
 * with interrupts off, and after rawpmu_sched_sync() to whoever unlinked it.
 */
struct rawpmu_thread {
	struct hlist_node hash;
	const struct task_struct *task;
	struct rawpmu_context *ctx;
	struct list_head node;
	refcount_t ref;
	u32 pid;
	u32 tid;
	struct rawpmu_attachment attachment;
	bool evicted;
	bool unlinked;
	bool cached;
	bool work_pending;
	union {
		struct callback_head work;
		struct rcu_head rcu;
	};
	struct rcuwait wait;
	struct rawpmu_thread *spare;
	void *states[RAWPMU_NR_FEATURES];
};

static inline void *rawpmu_thread_state(const struct rawpmu_thread *thread,
					enum rawpmu_feature_id id)
{
	return thread->states[id];
}

#define RAWPMU_THREAD_HASH_BITS	12

extern raw_spinlock_t rawpmu_thread_lock;
extern DECLARE_HASHTABLE(rawpmu_threads, RAWPMU_THREAD_HASH_BITS);

int rawpmu_threads_init(void);

/* Only once RCU has freed every thread. */
void rawpmu_threads_exit(void);

/* The lookups need RCU, or interrupts off. */
static inline struct rawpmu_thread *rawpmu_thread_at(struct hlist_node __rcu **link,
						     const struct task_struct *task)
{
	struct rawpmu_thread *thread = hlist_entry_safe(rcu_dereference_raw(*link),
							struct rawpmu_thread, hash);

	hlist_for_each_entry_from_rcu(thread, hash) {
		if (thread->task == task)
			break;
	}
	return thread;
}

static inline struct hlist_head *rawpmu_thread_bucket(const struct task_struct *task)
{
	return &rawpmu_threads[hash_ptr(task, RAWPMU_THREAD_HASH_BITS)];
}

static inline struct rawpmu_thread *rawpmu_thread_first(const struct task_struct *task)
{
	return rawpmu_thread_at(&hlist_first_rcu(rawpmu_thread_bucket(task)), task);
}

static inline struct rawpmu_thread *rawpmu_thread_next(struct rawpmu_thread *thread)
{
	return rawpmu_thread_at(&hlist_next_rcu(&thread->hash), thread->task);
}

/* Visits one thread for each context that follows @task. The body may unlink it. */
#define rawpmu_for_each_thread(thread, task) \
	for ((thread) = rawpmu_thread_first(task); thread; (thread) = rawpmu_thread_next(thread))

struct rawpmu_thread *rawpmu_thread_find(const struct task_struct *task,
					 const struct rawpmu_context *ctx);

/* Finds a task by its id in the caller's namespace, 0 being the caller, and takes a reference. */
struct task_struct *rawpmu_get_task(struct rawpmu_request *req, pid_t tid);

/*
 * Finds the first process whose id in @ns is *@id or more, takes a reference, and moves *@id
 * past it. NULL if there is none. It may sleep.
 */
struct task_struct *rawpmu_get_next_process(struct pid_namespace *ns, int *id);

/* Asks each feature's find_conflict hook, and returns as that does. */
struct rawpmu_thread *rawpmu_thread_find_conflict(struct rawpmu_request *req,
						  struct task_struct *task, bool privileged);

/* Makes a thread that is ready to be linked. It may sleep. NULL without memory. */
struct rawpmu_thread *rawpmu_thread_prepare(struct rawpmu_context *ctx, struct task_struct *task,
					    const struct rawpmu_attachment *attachment);
void rawpmu_thread_put(struct rawpmu_thread *thread);

/* Allocates its spare, if it needs one and has none. False without memory. */
bool rawpmu_thread_fill_spare(struct rawpmu_thread *thread, gfp_t gfp);

/* These three need rawpmu_thread_lock. */
void rawpmu_thread_link(struct rawpmu_thread *thread, struct task_struct *task);
void rawpmu_thread_unlink(struct rawpmu_thread *thread);
void rawpmu_thread_take_ids(struct rawpmu_thread *thread, struct task_struct *task);

/* Notes that a thread, or the rest of its life, will not be followed. */
void rawpmu_count_untraced(struct rawpmu_context *ctx, enum rawpmu_untraced_cause cause);

/* Ends an unlinked thread that no CPU has loaded, and puts it. */
void rawpmu_thread_end(struct rawpmu_thread *thread, enum rawpmu_end_reason reason, u32 status);

/* Unlinks and ends a thread that no CPU has loaded. Needs rawpmu_thread_lock. */
static inline void rawpmu_thread_let_go(struct rawpmu_thread *thread, enum rawpmu_end_reason reason)
{
	rawpmu_thread_unlink(thread);
	rawpmu_thread_end(thread, reason, 0);
}

/* True once every thread of @ctx has ended, and none can come. Their last records are visible. */
bool rawpmu_threads_ended(struct rawpmu_context *ctx);

#endif
