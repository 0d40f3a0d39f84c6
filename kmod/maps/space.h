/* SPDX-License-Identifier: GPL-2.0 */
/* What a reader knows of a process's code, and what it has yet to be told. */
#ifndef RAWPMU_MAPS_SPACE_H
#define RAWPMU_MAPS_SPACE_H

#include <linux/hashtable.h>
#include <linux/refcount.h>
#include <linux/sched.h>

#include "arch.h"
#include "change.h"

struct rawpmu_context;

#define RAWPMU_SPACE_OUTSIDERS	24

/**
 * struct rawpmu_space - one process's code, as one context's reader knows it
 * @hash: in rawpmu_spaces, unless it is past RAWPMU_MAX_SHARERS
 * @mm_id: the key. A space can outlast its memory, so if this is a pointer, it holds a reference.
 * @ctx: holds no reference, so only compare it
 * @process: likewise
 * @ref: one for each thread that uses it
 * @known: where the MAP records so far say that there is code
 * @scanned_pages: the memory's executable pages when it was last searched for new code
 * @scanned_version: @version then
 * @lock: guards the rest. It nests inside the queue's lock.
 * @version: rises whenever a change becomes pending
 * @pending: the changes that are under way, or whose records have yet to be made
 * @nr_pending: how many
 * @always_uncertain: a change may have gone unreported, so every record is flagged
 * @unowned: the pending changes that no thread has taken on yet, merged into one
 * @outsiders: syscalls under way by tasks that use the memory, but not this space:
 *	untraced threads, and other processes
 * @rcu: frees it
 * @unused: afterwards, while that reference has yet to be dropped
 */
struct rawpmu_space {
	struct hlist_node hash;
	u64 mm_id;
	const struct rawpmu_context *ctx;
	const struct signal_struct *process;
	refcount_t ref;
	struct rawpmu_ranges known;
	unsigned long scanned_pages;
	unsigned long scanned_version;
	raw_spinlock_t lock;
	unsigned long version;
	struct hlist_head pending;
	unsigned int nr_pending;
	bool always_uncertain;
	struct rawpmu_map_change unowned;
	struct rawpmu_outsider {
		const struct task_struct *task;
		struct rawpmu_map_change change;
	} outsiders[RAWPMU_SPACE_OUTSIDERS];
	union {
		struct rcu_head rcu;
		struct llist_node unused;
	};
};

#define RAWPMU_SPACE_HASH_BITS	10

extern DECLARE_HASHTABLE(rawpmu_spaces, RAWPMU_SPACE_HASH_BITS);

/*
 * Stands in until a thread that has joined a scope can describe its process. It is of no
 * memory, and every address in it is uncertain, since the reader may remember an older state.
 */
extern struct rawpmu_space rawpmu_unknown_space;

static inline struct hlist_head *rawpmu_space_bucket(u64 mm_id)
{
	return &rawpmu_spaces[hash_64(mm_id, RAWPMU_SPACE_HASH_BITS)];
}

static inline bool rawpmu_space_is_of(const struct rawpmu_space *space, const struct mm_struct *mm)
{
	return space && space->mm_id == rawpmu_arch_mm_id(mm);
}

/* These two return a reference. The first may sleep, and the second may return NULL. */
struct rawpmu_space *rawpmu_space_create(const struct rawpmu_context *ctx,
					 const struct task_struct *task, struct mm_struct *mm);
struct rawpmu_space *rawpmu_space_find(const struct rawpmu_context *ctx,
				       const struct task_struct *task, const struct mm_struct *mm);

/* These two accept NULL. */
struct rawpmu_space *rawpmu_space_get(struct rawpmu_space *space);
void rawpmu_space_put(struct rawpmu_space *space);

/* At unloading, after rcu_barrier(). */
void rawpmu_spaces_exit(void);

/*
 * Notes in every space of current's memory the syscall that it is entering or
 * @leaving. If it uses the space @own, the change goes in @own_change there.
 */
void rawpmu_spaces_note_syscall(struct pt_regs *regs, bool leaving, const struct rawpmu_space *own,
				struct rawpmu_map_change *own_change);

/* Only for whoever owns @change. */
static inline bool rawpmu_change_is_pending(const struct rawpmu_map_change *change)
{
	return !hlist_unhashed_lockless(&change->node);
}

/* Moves the unowned changes to @change, which is not pending. False if there are none. */
bool rawpmu_space_take_unowned(struct rawpmu_space *space, struct rawpmu_map_change *change);

/* Ends a change, if it is pending. Unless it was @reported, it becomes unowned. */
void rawpmu_space_finish(struct rawpmu_space *space, struct rawpmu_map_change *change,
			 bool reported);

/* Nothing is pending, and nothing was missed. */
static inline bool rawpmu_space_is_settled(const struct rawpmu_space *space)
{
	return !READ_ONCE(space->nr_pending) && !READ_ONCE(space->always_uncertain);
}

/* Stores the version if nothing is pending. While it stays the same, no code changes. */
void rawpmu_space_read_version(struct rawpmu_space *space, unsigned long *version);

/* Changes the version, so that its threads look at their memory again. */
void rawpmu_space_invalidate(struct rawpmu_space *space);

/* Leaves all of it for the next thread that leaves a syscall to describe. */
void rawpmu_space_needs_describing(struct rawpmu_space *space);

/* Whether the records so far may be wrong about @address, for a change other than @own. */
bool rawpmu_space_is_uncertain(struct rawpmu_space *space, unsigned long address,
			       const struct rawpmu_map_change *own);

#endif
