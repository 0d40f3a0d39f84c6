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
 * user mode would show a kernel address. We suppress those, and do not rely on
 * it. A target up there is kept only where the program itself chose it.
 */
static bool reveals_kernel(const struct rawpmu_branch *branch)
{
	if ((s64)(branch->from | branch->to) >= 0)
		return false;
	return (s64)branch->from < 0 ||
	       (branch->to != KSTK_EIP(current) && (branch->to & PAGE_MASK) != VSYSCALL_ADDR);
}

static noinline struct rawpmu_timing read_timing(const struct rawpmu_lbr *lbr, u32 offset,
						 u64 from, u64 to)
{
	struct rawpmu_lbr_entry entry = {
		from, to, lbr->has_info ? rawpmu_rdmsr(lbr->ops->info_msr + offset) : 0
	};

	return lbr->ops->decode_timing(lbr, &entry);
}

bool rawpmu_lbr_keep(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode,
		     unsigned int top, unsigned int age, u64 from, u64 to, struct rawpmu_batch *batch)
{
	struct rawpmu_branch branch;

	if (!rawpmu_lbr_decode(lbr, &(struct rawpmu_lbr_entry){ from, to }, &branch) ||
	    (!mode->kernel && reveals_kernel(&branch)))
		return false;
	if (mode->shape.timed)
		batch->timing[batch->len] = read_timing(lbr, rawpmu_lbr_offset(lbr, top, age),
							from, to);
	batch->branches[batch->len++] = branch;
	return true;
}

/*
 * Copies up to @room entries as they are, from @age on, and returns how many. A
 * marker or an empty entry ends that early, and is copied but not counted. @bits
 * gets every bit that is set in the others.
 */
static __always_inline unsigned int read_raw(const struct rawpmu_lbr *lbr, unsigned int top,
					     unsigned int age, unsigned int room,
					     struct rawpmu_branch *raw, u64 *bits)
{
	const u32 from_msr = lbr->ops->from_msr, to_msr = lbr->ops->to_msr;
	const u32 step = lbr->ops->step, mask = rawpmu_lbr_offset_mask(lbr);
	u32 offset = rawpmu_lbr_offset(lbr, top, age);
	struct rawpmu_branch *out;

	*bits = 0;
	for (out = raw; out != raw + room; out++, offset = (offset + step) & mask) {
		u64 from = rawpmu_rdmsr(from_msr + offset), to = rawpmu_rdmsr(to_msr + offset);

		*out = (struct rawpmu_branch){ from, to };
		if (from <= RAWPMU_LBR_MARKER)
			break;
		*bits |= from | to;
	}
	return out - raw;
}

static enum rawpmu_batch_end end_of(const struct rawpmu_branch *raw, unsigned int count,
				    unsigned int room, u64 marker)
{
	if (count == room)
		return RAWPMU_BATCH_OVERRAN;
	return raw[count].from && raw[count].to == marker ? RAWPMU_BATCH_JOINS : RAWPMU_BATCH_WIPED;
}

/* Most Intel recorders hold a user-mode branch as two bare addresses. */
static bool needs_decoding(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode,
			   u64 bits)
{
	return bits >> (lbr->address_bits - 1) || lbr->ops->valid_mask || mode->shape.timed;
}

/* Decodes a batch of raw entries in place, and reads on to make up for any that it drops. */
static noinline void decode_batch(const struct rawpmu_lbr *lbr,
				  const struct rawpmu_recorder_mode *mode, unsigned int top,
				  u64 marker, struct rawpmu_batch *batch)
{
	struct rawpmu_branch *raw = batch->branches;
	unsigned int age = 0, count = batch->len, room;
	u64 bits;

	batch->len = 0;
	for (;;) {
		for (; count; count--, raw++, age++)
			rawpmu_lbr_keep(lbr, mode, top, age, raw->from, raw->to, batch);

		room = min(lbr->depth - age, mode->shape.depth - batch->len);
		if (batch->end != RAWPMU_BATCH_OVERRAN || !room)
			return;
		raw = &batch->branches[batch->len];
		count = read_raw(lbr, top, age, room, raw, &bits);
		batch->end = end_of(raw, count, room, marker);
	}
}

/* Reads the entries newer than @marker, and makes the newest the next marker. */
void rawpmu_lbr_read_new(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode,
			 u64 *marker, struct rawpmu_batch *batch)
{
	unsigned int top = rawpmu_lbr_top(lbr), room = min(lbr->depth, mode->shape.depth);
	u64 newest_to, bits;

	batch->len = read_raw(lbr, top, 0, room, batch->branches, &bits);
	batch->end = end_of(batch->branches, batch->len, room, *marker);
	if (!batch->len && batch->end == RAWPMU_BATCH_JOINS)
		return;

	newest_to = batch->len ? batch->branches[0].to : 0;
	if (needs_decoding(lbr, mode, bits))
		decode_batch(lbr, mode, top, *marker, batch);

	if (newest_to) {
		rawpmu_wrmsr(lbr->ops->from_msr + top, RAWPMU_LBR_MARKER);
		*marker = newest_to;
	} else {
		/* The newest entry is a jump to address 0, or was wiped. */
		*marker = rawpmu_lbr_mark(lbr, top);
	}
}
