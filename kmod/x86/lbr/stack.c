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

static struct rawpmu_timing read_timing(const struct rawpmu_lbr *lbr, u32 offset, u64 from, u64 to)
{
	struct rawpmu_lbr_entry entry = {
		from, to, lbr->has_info ? rawpmu_rdmsr(lbr->ops->info_msr + offset) : 0
	};

	return lbr->ops->decode_timing(lbr, &entry);
}

bool rawpmu_lbr_keep(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode,
		     u32 offset, u64 from, u64 to, struct rawpmu_batch *batch, unsigned int index)
{
	struct rawpmu_branch branch;

	if (!rawpmu_lbr_decode(lbr, &(struct rawpmu_lbr_entry){ from, to }, &branch) ||
	    (!mode->kernel && reveals_kernel(&branch)))
		return false;
	if (mode->shape.timed)
		batch->timing[index] = read_timing(lbr, offset, from, to);
	batch->branches[index] = branch;
	return true;
}

/* An entry with none of these bits is two plain user addresses, as is usual on Intel. */
static u64 bits_to_decode(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode)
{
	return lbr->ops->valid_mask || mode->shape.timed ? U64_MAX :
							   U64_MAX << (lbr->address_bits - 1);
}

void rawpmu_lbr_read_new(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode,
			 u64 *marker, struct rawpmu_batch *batch)
{
	const u32 from_msr = lbr->ops->from_msr, to_msr = lbr->ops->to_msr, step = lbr->ops->step;
	const u32 top = rawpmu_lbr_top(lbr), mask = rawpmu_lbr_offset_mask(lbr);
	const u64 to_decode = bits_to_decode(lbr, mode);
	struct rawpmu_branch *out = batch->branches, *full = out + mode->shape.depth;
	u64 from = rawpmu_rdmsr(from_msr + top), to = rawpmu_rdmsr(to_msr + top);
	const u64 newest_to = from > RAWPMU_LBR_MARKER ? to : 0;
	u32 offset = top, unread = lbr->depth;

	while (from > RAWPMU_LBR_MARKER) {
		if (likely(!((from | to) & to_decode)))
			*out++ = (struct rawpmu_branch){ from, to };
		else if (rawpmu_lbr_keep(lbr, mode, offset, from, to, batch, out - batch->branches))
			out++;
		if (out == full || !--unread)
			break;
		offset = (offset + step) & mask;
		from = rawpmu_rdmsr(from_msr + offset);
		to = rawpmu_rdmsr(to_msr + offset);
	}

	batch->len = out - batch->branches;
	if (from > RAWPMU_LBR_MARKER)
		batch->end = RAWPMU_BATCH_OVERRAN;
	else
		batch->end = from && to == *marker ? RAWPMU_BATCH_JOINS : RAWPMU_BATCH_WIPED;

	if (newest_to) {
		rawpmu_wrmsr(from_msr + top, RAWPMU_LBR_MARKER);
		*marker = newest_to;
	} else if (offset != top || batch->end != RAWPMU_BATCH_JOINS) {
		/* The newest entry is a jump to address 0, or was wiped. */
		*marker = rawpmu_lbr_mark(lbr, top);
	}
}
