// SPDX-License-Identifier: GPL-2.0
/* Reading the new entries of any kind of recorder. */
#include <linux/sched/task_stack.h>
#include <asm/vsyscall.h>

#include "lbr.h"

u64 rawpmu_lbr_mark(const struct rawpmu_lbr *lbr, unsigned int top)
{
	rawpmu_wrmsr(lbr->ops->from_msr + top, RAWPMU_LBR_MARKER);
	rawpmu_wrmsr(lbr->ops->to_msr + top, RAWPMU_LBR_MARKER);
	return RAWPMU_LBR_MARKER;
}

/*
 * The hardware filters on the privilege where a branch ends, so a return to
 * user mode would show a kernel address. Our filter leaves such far branches out, but
 * we check anyway. A target in the kernel's half is kept only if the program chose it.
 */
static bool reveals_kernel(const struct rawpmu_branch *branch)
{
	if ((s64)(branch->from | branch->to) >= 0)
		return false;
	return (s64)branch->from < 0 ||
	       (branch->to != KSTK_EIP(current) && (branch->to & PAGE_MASK) != VSYSCALL_ADDR);
}

bool rawpmu_lbr_keep(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode,
		     const struct rawpmu_lbr_entry *entry, struct rawpmu_batch *batch,
		     unsigned int index)
{
	struct rawpmu_branch branch;

	if (!rawpmu_lbr_decode(lbr, entry, &branch) || (!mode->kernel && reveals_kernel(&branch)))
		return false;
	if (mode->shape.timed)
		batch->timing[index] = lbr->ops->decode_timing(lbr, entry);
	batch->branches[index] = branch;
	return true;
}

/* Where entries come from. Each has its own copy of the loop, so that none tests for another. */
enum source {
	FETCHED,
	REGISTERS,
	FLAGGED_REGISTERS,	/* with no INFO, flags lie above the addresses */
};

/**
 * struct cursor - a drain's place in the stack
 * @from: of the entry that it has reached, flags included
 * @to: likewise
 * @fetched: that entry, or NULL if it is only in the registers
 * @offset: then, what to add to entry 0's registers for it
 * @out: where its branch goes
 * @full: where the batch ends
 */
struct cursor {
	u64 from;
	u64 to;
	const struct rawpmu_lbr_entry *fetched;
	u32 offset;
	struct rawpmu_branch *out;
	struct rawpmu_branch *full;
};

static __always_inline void load(struct cursor *at, bool fetched, u32 from_msr, u32 to_msr)
{
	at->from = fetched ? at->fetched->from : rawpmu_rdmsr(from_msr + at->offset);
	at->to = fetched ? at->fetched->to : rawpmu_rdmsr(to_msr + at->offset);
}

static __always_inline bool is_done(const struct cursor *at)
{
	return at->out == at->full || at->from <= RAWPMU_LBR_MARKER;
}

static __always_inline enum rawpmu_batch_end end_at(const struct cursor *at, u64 marker)
{
	if (at->from > RAWPMU_LBR_MARKER)
		return RAWPMU_BATCH_OVERRAN;
	return at->from && at->to == marker ? RAWPMU_BATCH_JOINS : RAWPMU_BATCH_WIPED;
}

/*
 * Copies entries for as long as they are retired branches between two user addresses, as
 * nearly all are. The loop makes no call, so that all it needs stays in registers.
 */
static __always_inline void copy_plain(const struct rawpmu_lbr *lbr, struct cursor *at,
				       enum source source)
{
	const struct rawpmu_lbr_ops *ops = lbr->ops;
	const u32 from_msr = ops->from_msr, to_msr = ops->to_msr, step = ops->step;
	const u32 mask = rawpmu_lbr_offset_mask(lbr);
	const u64 user_end = BIT_ULL(lbr->address_bits - 1), from_bits = 2 * user_end - 1;
	const u64 to_bits = from_bits | ops->valid_mask, valid = ops->valid_value;

	for (;;) {
		u64 from = source == FLAGGED_REGISTERS ? at->from & from_bits : at->from;
		u64 to = source == FLAGGED_REGISTERS ? (at->to ^ valid) & to_bits : at->to;

		/* The subtraction wraps for a marker or an empty entry. */
		if (((from - RAWPMU_LBR_MARKER - 1) | to) >= user_end)
			return;
		*at->out = (struct rawpmu_branch){ from, to };
		if (++at->out == at->full)
			return;
		if (source == FETCHED)
			at->fetched++;
		else
			at->offset = (at->offset + step) & mask;
		load(at, source == FETCHED, from_msr, to_msr);
	}
}

/* Reads on from an entry that needs decoding, and leaves *@last on the one where it ends. */
static noinline void read_rest(const struct rawpmu_lbr *lbr,
			       const struct rawpmu_recorder_mode *mode, struct cursor *last,
			       struct rawpmu_batch *batch)
{
	/* Entries beyond the history's depth, which make up for those that are not kept. */
	unsigned int spare = lbr->depth - mode->shape.depth;
	struct cursor at = *last;

	do {
		struct rawpmu_lbr_entry entry = {
			at.from, at.to,
			at.fetched ? at.fetched->info : rawpmu_lbr_info(lbr, mode, at.offset),
		};

		if (rawpmu_lbr_keep(lbr, mode, &entry, batch, at.out - batch->branches))
			at.out++;
		else if (spare)
			spare--;
		else
			at.full--;
		if (at.out == at.full)
			break;

		if (at.fetched)
			at.fetched++;
		else
			at.offset = rawpmu_lbr_offset(lbr, at.offset, 1);
		load(&at, at.fetched, lbr->ops->from_msr, lbr->ops->to_msr);
		/* On AMD, entries that are no branch lie among the plain ones. */
		if (!mode->shape.timed && !at.fetched)
			copy_plain(lbr, &at, FLAGGED_REGISTERS);
	} while (!is_done(&at));
	*last = at;
}

static __always_inline void read_new(const struct rawpmu_lbr *lbr,
				     const struct rawpmu_recorder_mode *mode, enum source source,
				     const struct rawpmu_lbr_entry *fetched, u64 *marker,
				     struct rawpmu_batch *batch)
{
	const u32 top = source == FETCHED ? 0 : rawpmu_lbr_top(lbr);
	struct cursor at = {
		.fetched = fetched,
		.offset = top,
		.out = batch->branches,
		.full = batch->branches + mode->shape.depth,
	};
	u64 newest_to;

	load(&at, source == FETCHED, lbr->ops->from_msr, lbr->ops->to_msr);
	if (at.from <= RAWPMU_LBR_MARKER) {
		batch->len = 0;
		batch->end = end_at(&at, *marker);
		if (batch->end != RAWPMU_BATCH_JOINS)
			*marker = rawpmu_lbr_mark(lbr, top);
		return;
	}

	newest_to = at.to;
	if (likely(!mode->shape.timed))
		copy_plain(lbr, &at, source);
	if (unlikely(!is_done(&at))) {
		/* A copy, or the cursor would have to live in memory throughout. */
		struct cursor rest = at;

		read_rest(lbr, mode, &rest, batch);
		at = rest;
	}
	batch->len = at.out - batch->branches;
	batch->end = end_at(&at, *marker);

	/* The TO of a jump to address 0 would not tell the marker from a wiped entry. */
	if (likely(newest_to)) {
		rawpmu_wrmsr(lbr->ops->from_msr + top, RAWPMU_LBR_MARKER);
		*marker = newest_to;
	} else {
		*marker = rawpmu_lbr_mark(lbr, top);
	}
}

void rawpmu_lbr_read_new(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode,
			 const struct rawpmu_lbr_entry *fetched, u64 *marker,
			 struct rawpmu_batch *batch)
{
	if (fetched)
		read_new(lbr, mode, FETCHED, fetched, marker, batch);
	else if (lbr->has_info)
		read_new(lbr, mode, REGISTERS, NULL, marker, batch);
	else
		read_new(lbr, mode, FLAGGED_REGISTERS, NULL, marker, batch);
}
