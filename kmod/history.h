/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_HISTORY_H
#define RAWPMU_HISTORY_H

#include <linux/minmax.h>
#include <linux/rawpmu.h>
#include <linux/seqlock.h>

/* What lay behind the oldest branch of a batch. */
enum rawpmu_batch_end {
	RAWPMU_BATCH_JOINS,	/* the newest branch of the history */
	RAWPMU_BATCH_OVERRAN,	/* more than was kept */
	RAWPMU_BATCH_WIPED,	/* entries that something erased */
};

/* The branches of one visit to the hardware, newest first. */
struct rawpmu_batch {
	enum rawpmu_batch_end end;
	unsigned int len;
	struct rawpmu_branch branches[RAWPMU_MAX_DEPTH];
	struct rawpmu_timing timing[RAWPMU_MAX_DEPTH];
};

/* What a history keeps. Fixed for the life of a context. */
struct rawpmu_history_shape {
	u8 depth;
	bool timed;
	bool call_stack;
};

/**
 * struct rawpmu_history - an unbroken run of a thread's branches, newest first
 * @seq: for readers on other CPUs. The only writer is the CPU that runs the
 *	thread, with interrupts off.
 * @len: how many there are. A call stack may exceed the shape's depth.
 * @newest: its index; older ones follow, round the end of the array
 * @gap: the recorder was lost, and the history has not refilled since
 * @total: branches ever added, an overrun counting as a whole history
 * @branches: the run
 * @timing: beside each branch, in a timed history
 */
struct rawpmu_history {
	seqcount_t seq;
	u8 len;
	u8 newest;
	bool gap;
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

/* Empties it, because branches were missed (@gap) or for a new program. */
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
	u64 fresh = shape->call_stack ? len : history->total - reported;

	record->nr_branches = len;
	record->fresh = min_t(u64, fresh, len);
	record->flags = (fresh >= shape->depth ? RAWPMU_FLAG_OVERRUN : 0) |
			(history->gap ? RAWPMU_FLAG_GAP : 0) |
			(shape->timed ? RAWPMU_FLAG_TIMING : 0);
}

#endif
