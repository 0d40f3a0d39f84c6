// SPDX-License-Identifier: GPL-2.0
/* A thread's branch history, which lives in software. */
#include <linux/minmax.h>
#include <linux/string.h>

#include "history.h"

static void prepend(struct rawpmu_history *history, const struct rawpmu_batch *batch, bool timed)
{
	unsigned int age = batch->len, at = history->newest;

	while (age--) {
		at = (at - 1) % RAWPMU_MAX_DEPTH;
		history->branches[at] = batch->branches[age];
		if (timed)
			history->timing[at] = batch->timing[age];
	}
	WRITE_ONCE(history->newest, at);
}

static noinline void replace(struct rawpmu_history *history, const struct rawpmu_batch *batch,
			     bool timed)
{
	memcpy(history->branches, batch->branches, batch->len * sizeof(*batch->branches));
	if (timed)
		memcpy(history->timing, batch->timing, batch->len * sizeof(*batch->timing));
	WRITE_ONCE(history->newest, 0);
}

void rawpmu_history_add(struct rawpmu_history *history, const struct rawpmu_history_shape *shape,
			const struct rawpmu_batch *batch)
{
	unsigned int len = batch->len, kept = 0;

	/* Never splice across a hole. A call stack comes whole each time. */
	if (batch->end == RAWPMU_BATCH_JOINS && !shape->call_stack) {
		if (!len)
			return;
		kept = min_t(unsigned int, history->len, shape->depth - len);
	}

	raw_write_seqcount_begin(&history->seq);
	if (kept)
		prepend(history, batch, shape->timed);
	else
		replace(history, batch, shape->timed);
	history->len = len + kept;

	if (batch->end == RAWPMU_BATCH_OVERRAN) {
		/* Wrong-path entries can leave such a batch short. */
		history->total += shape->depth;
		history->gap = false;
	} else {
		history->total += len;
		if (batch->end == RAWPMU_BATCH_WIPED)
			history->gap = true;
		else if (history->len == shape->depth && !shape->call_stack)
			history->gap = false;
	}
	raw_write_seqcount_end(&history->seq);
}

void rawpmu_history_restart(struct rawpmu_history *history, bool gap)
{
	raw_write_seqcount_begin(&history->seq);
	history->len = 0;
	history->gap = gap;
	raw_write_seqcount_end(&history->seq);
}

void rawpmu_history_inherit(struct rawpmu_history *child, const struct rawpmu_history *creator)
{
	child->len = creator->len;
	child->newest = creator->newest;
	child->gap = creator->gap;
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
	memcpy(branches + first, history->branches, rest * sizeof(*branches));
	if (!timing)
		return;
	memcpy(timing, history->timing + newest, first * sizeof(*timing));
	memcpy(timing + first, history->timing, rest * sizeof(*timing));
}
