// SPDX-License-Identifier: GPL-2.0
/* A thread's branch history, which lives in software. */
#include <linux/minmax.h>
#include <linux/string.h>

#include "history.h"

static void grow(struct rawpmu_history *history, const struct rawpmu_history_shape *shape,
		 unsigned int newest, unsigned int added)
{
	WRITE_ONCE(history->newest, newest);
	history->total += added;
	history->len = min_t(unsigned int, history->len + added, shape->depth);
	if (history->len == shape->depth)
		history->gap = false;
}

static void extend(struct rawpmu_history *history, const struct rawpmu_history_shape *shape,
		   const struct rawpmu_batch *batch)
{
	unsigned int len = batch->len, age = len, at = history->newest;
	const bool timed = shape->timed;

	raw_write_seqcount_begin(&history->seq);
	while (age--) {
		at = (at - 1) % RAWPMU_MAX_DEPTH;
		history->branches[at] = batch->branches[age];
	}
	for (age = 0; timed && age < len; age++)
		history->timing[(at + age) % RAWPMU_MAX_DEPTH] = batch->timing[age];
	grow(history, shape, at, len);
	raw_write_seqcount_end(&history->seq);
}

static void replace(struct rawpmu_history *history, const struct rawpmu_history_shape *shape,
		    const struct rawpmu_batch *batch)
{
	/* With a bound that it can see, the compiler copies inline and needs no check. */
	unsigned int len = min_t(unsigned int, batch->len, RAWPMU_MAX_DEPTH);

	raw_write_seqcount_begin(&history->seq);
	WRITE_ONCE(history->newest, 0);
	memcpy(history->branches, batch->branches, len * sizeof(*batch->branches));
	if (shape->timed)
		memcpy(history->timing, batch->timing, len * sizeof(*batch->timing));
	history->len = len;

	if (shape->call_stack) {
		history->len = batch->open;
		history->calls = (struct rawpmu_calls){
			.upcalls = batch->upcalls,
			.len = len,
			.whole = batch->end == RAWPMU_BATCH_JOINS,
		};
	} else if (batch->end == RAWPMU_BATCH_OVERRAN) {
		/* Wrong-path entries can leave such a batch short. */
		history->total += shape->depth;
		history->gap = false;
	} else {
		history->total += len;
		if (batch->end == RAWPMU_BATCH_WIPED)
			history->gap = true;
	}
	raw_write_seqcount_end(&history->seq);
}

void rawpmu_history_add(struct rawpmu_history *history, const struct rawpmu_history_shape *shape,
			const struct rawpmu_batch *batch)
{
	if (batch->len) {
		history->last_added[1] = history->last_added[0];
		history->last_added[0] = batch->len;
	}

	/* Never splice across a hole. A call stack comes whole each time. */
	if (batch->end != RAWPMU_BATCH_JOINS || shape->call_stack)
		replace(history, shape, batch);
	else if (batch->len)
		extend(history, shape, batch);
}

void rawpmu_history_add_fused(struct rawpmu_history *history,
			      const struct rawpmu_history_shape *shape,
			      const struct rawpmu_batch *batch)
{
	unsigned int inexact = batch->inexact;

	if (!inexact && history->inexact && batch->end == RAWPMU_BATCH_JOINS)
		inexact = history->inexact + batch->len;

	/* Set before and cleared after, so that no snapshot has the branch without the flag. */
	if (inexact)
		WRITE_ONCE(history->inexact, inexact);
	rawpmu_history_add(history, shape, batch);
	if (!inexact || inexact > history->len)
		WRITE_ONCE(history->inexact, 0);
}

void rawpmu_history_push(struct rawpmu_history *history, const struct rawpmu_history_shape *shape,
			 const struct rawpmu_branch *branch)
{
	unsigned int at = rawpmu_history_at(history, RAWPMU_MAX_DEPTH - 1);
	struct rawpmu_calls *calls = &history->calls;

	raw_write_seqcount_begin(&history->seq);
	if (shape->call_stack) {
		calls->upcalls = calls->upcalls << 1 | (branch ? 0 : 1);
		if (branch && calls->len < RAWPMU_MAX_DEPTH)
			calls->len++;
	}
	if (branch) {
		history->branches[at] = *branch;
		history->timing[at] = (struct rawpmu_timing){};
		grow(history, shape, at, 1);
	}
	raw_write_seqcount_end(&history->seq);
}

void rawpmu_history_restart(struct rawpmu_history *history, bool gap)
{
	raw_write_seqcount_begin(&history->seq);
	history->len = 0;
	history->gap = gap;
	history->inexact = 0;
	history->calls = (struct rawpmu_calls){ .whole = !gap };
	raw_write_seqcount_end(&history->seq);
}

void rawpmu_history_inherit(struct rawpmu_history *child, const struct rawpmu_history *creator)
{
	child->len = creator->len;
	child->newest = creator->newest;
	child->gap = creator->gap;
	child->inexact = creator->inexact;
	child->calls = creator->calls;
	memcpy(child->branches, creator->branches, sizeof(child->branches));
	memcpy(child->timing, creator->timing, sizeof(child->timing));
}

void rawpmu_history_copy(const struct rawpmu_history *history, u8 count,
			 struct rawpmu_branch *branches, struct rawpmu_timing *timing)
{
	/* Once, so that a snapshot stays in bounds while the history moves. */
	u8 newest = READ_ONCE(history->newest);
	u8 first = min_t(u8, count, RAWPMU_MAX_DEPTH - newest), rest = count - first;

	memcpy(branches, history->branches + newest, first * sizeof(*branches));
	if (rest)
		memcpy(branches + first, history->branches, rest * sizeof(*branches));
	if (!timing)
		return;
	memcpy(timing, history->timing + newest, first * sizeof(*timing));
	memcpy(timing + first, history->timing, rest * sizeof(*timing));
}
