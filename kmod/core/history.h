/* SPDX-License-Identifier: GPL-2.0 */
/* A thread's branch history: the family's recorder adds to it, and records copy from it. */
#ifndef RAWPMU_CORE_HISTORY_H
#define RAWPMU_CORE_HISTORY_H

#include <linux/minmax.h>
#include <linux/rawpmu.h>
#include <linux/seqlock.h>

/* What lay behind the oldest branch of a batch. */
enum rawpmu_batch_end {
	RAWPMU_BATCH_JOINS,	/* the newest branch of the history, or a call stack's bottom */
	RAWPMU_BATCH_OVERRAN,	/* more than was kept */
	RAWPMU_BATCH_WIPED,	/* entries that something erased */
};

/* The branches that one drain has read from the hardware, newest first. */
struct rawpmu_batch {
	enum rawpmu_batch_end end;
	unsigned int len;
	unsigned int open;	/* in a call stack: how many of the newest have not ended */
	unsigned int inexact;	/* as in struct rawpmu_history */
	u32 upcalls;		/* as in struct rawpmu_calls */
	struct rawpmu_branch branches[RAWPMU_MAX_DEPTH];
	struct rawpmu_timing timing[RAWPMU_MAX_DEPTH];
};

/* What a history keeps. Fixed for the life of a context. */
struct rawpmu_history_shape {
	u8 depth;
	bool timed;
	bool call_stack;
	u16 flags;	/* the RAWPMU_FLAG_* that all its records have */
};

/**
 * struct rawpmu_calls - a call stack as the hardware holds it
 * @upcalls: a bit for each entry, newest first, that stands for a call by the
 *	kernel, such as to a signal handler. Its return then pops no real call.
 * @len: the real calls, those that have ended without a return included
 * @whole: no older call was open
 */
struct rawpmu_calls {
	u32 upcalls;
	u8 len;
	bool whole;
};

/**
 * struct rawpmu_history - an unbroken run of a thread's branches, newest first
 * @seq: for readers on other CPUs. The only writer is the CPU that runs the
 *	thread, with interrupts off.
 * @len: how many a record shows
 * @newest: its index; older ones follow, round the end of the array
 * @gap: the recorder was lost, and the history has not refilled since
 * @inexact: 0, or 1 more than the age of the newest branch whose source is uncertain
 * @last_added: the sizes of the two latest batches that were not empty, newest first.
 *	From them a recorder can guess the next.
 * @calls: in call-stack mode, what the hardware held beside the open calls
 * @total: branches ever added, an overrun counting as a whole history
 * @branches: the run
 * @timing: beside each branch, in a timed history
 */
struct rawpmu_history {
	seqcount_t seq;
	u8 len;
	u8 newest;
	bool gap;
	u8 inexact;
	u8 last_added[2];
	struct rawpmu_calls calls;
	u64 total;
	struct rawpmu_branch branches[RAWPMU_MAX_DEPTH];
	struct rawpmu_timing timing[RAWPMU_MAX_DEPTH];
};

/* The index of the branch that is @age branches old. */
static inline unsigned int rawpmu_history_at(const struct rawpmu_history *history, unsigned int age)
{
	return (history->newest + age) % RAWPMU_MAX_DEPTH;
}

void rawpmu_history_add(struct rawpmu_history *history, const struct rawpmu_history_shape *shape,
			const struct rawpmu_batch *batch);

/* The same for a batch that says which of its branches are inexact. */
void rawpmu_history_add_fused(struct rawpmu_history *history,
			      const struct rawpmu_history_shape *shape,
			      const struct rawpmu_batch *batch);

/* Adds a branch that the hardware did not see. In a call stack, NULL is an upcall. */
void rawpmu_history_push(struct rawpmu_history *history, const struct rawpmu_history_shape *shape,
			 const struct rawpmu_branch *branch);

/* Empties it, because branches were missed (@gap), or for a new program or stack. */
void rawpmu_history_restart(struct rawpmu_history *history, bool gap);

/* Gives a thread that has not yet run its creator's history. */
void rawpmu_history_inherit(struct rawpmu_history *child, const struct rawpmu_history *creator);

/* Copies out the @count newest branches, and their timing unless @timing is NULL. */
void rawpmu_history_copy(const struct rawpmu_history *history, u8 count,
			 struct rawpmu_branch *branches, struct rawpmu_timing *timing);

/*
 * Sets a record's nr_branches, fresh and flags. @reported is what total was at
 * the previous record.
 */
static inline void rawpmu_history_describe(const struct rawpmu_history *history,
					   const struct rawpmu_history_shape *shape, u64 reported,
					   struct rawpmu_record *record)
{
	u8 len = min(READ_ONCE(history->len), shape->depth);
	u64 fresh = history->total - reported;
	bool gap = history->gap;

	if (unlikely(shape->call_stack)) {
		fresh = len;
		gap = len < shape->depth && !(history->calls.whole && len == history->calls.len);
	}
	record->nr_branches = len;
	record->fresh = min_t(u64, fresh, len);
	record->flags = (fresh >= shape->depth ? RAWPMU_FLAG_OVERRUN : 0) |
			(gap ? RAWPMU_FLAG_GAP : 0) |
			(READ_ONCE(history->inexact) ? RAWPMU_FLAG_INEXACT : 0) | shape->flags;
}

#endif
