/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_THREAD_H
#define RAWPMU_THREAD_H

#include <linux/hashtable.h>
#include <linux/rcuwait.h>
#include <linux/refcount.h>

#include "core/context.h"
#include "core/history.h"
#include "maps/maps.h"

/**
 * struct rawpmu_thread - one task as one context follows it
 * @hash: in rawpmu_threads
 * @task: the key. It holds no reference, so only compare it.
 * @ctx: holds a reference
 * @node: in the context's threads; once unlinked, its unlinker's to use
 * @ref: one for being linked, one for pending task work, one for each slot in use
 * @attach_id: the request that attached it or its ancestor
 * @pid: as the context's records show it
 * @tid: likewise
 * @cached: it is from the threads' own cache, not from kmalloc
 * @follow: its children get attached
 * @privileged: attached with CAP_SYS_PTRACE
 * @foreign: it took that capability, to attach or to follow an exec
 * @of_opener: a thread of the process that opened the context
 * @dormant: waiting for its exec
 * @unlinked: it is about to end
 * @ended: it has made its last record, and waits no more
 * @joined_late: it was attached, so it may be in a syscall whose entry we missed
 * @work_pending: @work is queued
 * @in_syscall: @call and @chosen describe the call under way
 * @chosen: that call is recorded
 * @parked: the recorder stays off until the thread heads back to user mode
 * @slots_used: a bit for each of @slots, and one for a parcel; the queue's lock
 * @work: task work
 * @rcu: frees it
 * @wait: where task work waits for @slots_used to clear
 * @spare: set aside for its next child, since a probe cannot allocate
 * @counts: after @slots, if the context counts threads; otherwise NULL
 * @call: its entry record, and then its exit record; see @in_syscall
 * @remap: what its latest syscall may have done to executable mappings
 * @breakpoint: the address of one that it has hit, until task work has looked at it
 * @reported: the history's total at the previous record
 * @history: its branches
 * @slots: room for the records that do not fit in the ring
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
	u32 attach_id;
	u32 pid;
	u32 tid;
	bool cached;
	bool follow;
	bool privileged;
	bool foreign;
	bool of_opener;
	bool dormant;
	bool unlinked;
	bool ended;
	bool joined_late;
	bool work_pending;
	bool in_syscall;
	bool chosen;
	bool parked;
	u8 slots_used;
	union {
		struct callback_head work;
		struct rcu_head rcu;
	};
	struct rcuwait wait;
	struct rawpmu_thread *spare;
	struct rawpmu_thread_counts *counts;
	struct rawpmu_record call;
	struct rawpmu_remap remap;
	unsigned long breakpoint;
	u64 reported;
	struct rawpmu_history history;
	u8 slots[] __aligned(8);
};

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

/* One for each context that follows @task. The body may unlink it. */
#define rawpmu_for_each_thread(thread, task) \
	for ((thread) = rawpmu_thread_first(task); thread; (thread) = rawpmu_thread_next(thread))

struct rawpmu_thread *rawpmu_thread_find(const struct task_struct *task,
					 const struct rawpmu_context *ctx);

/* A task has at most one whose context traces. */
struct rawpmu_thread *rawpmu_thread_find_traced(const struct task_struct *task);

struct rawpmu_thread *rawpmu_thread_alloc(struct rawpmu_context *ctx, gfp_t gfp);
void rawpmu_thread_put(struct rawpmu_thread *thread);

/* These three need rawpmu_thread_lock. */
void rawpmu_thread_link(struct rawpmu_thread *thread, struct task_struct *task);
void rawpmu_thread_unlink(struct rawpmu_thread *thread);
void rawpmu_thread_take_ids(struct rawpmu_thread *thread, struct task_struct *task);

/* A child of @thread, or the rest of its own life, will not be followed. */
void rawpmu_thread_lose(const struct rawpmu_thread *thread, enum rawpmu_untraced_cause cause);

/* Makes the last record of an unlinked thread that no CPU has loaded, and puts it. */
void rawpmu_thread_end(struct rawpmu_thread *thread, enum rawpmu_end_reason reason, u32 status);

#endif
