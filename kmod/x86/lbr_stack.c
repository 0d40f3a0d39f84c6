// SPDX-License-Identifier: GPL-2.0
/* Reading and writing the entries of any kind of recorder. */
#include <linux/sched/task_stack.h>
#include <asm/vsyscall.h>

#include "lbr.h"

u64 rawpmu_lbr_mark(const struct rawpmu_lbr *lbr, unsigned int top)
{
	u32 newest = rawpmu_lbr_offset(lbr, top, 0);

	rawpmu_wrmsr(lbr->ops->from_msr + newest, 0);
	rawpmu_wrmsr(lbr->ops->to_msr + newest, RAWPMU_LBR_MARKER);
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

static __always_inline void keep_entry(const struct rawpmu_lbr *lbr,
				       const struct rawpmu_recorder_mode *mode, u32 offset,
				       struct rawpmu_lbr_entry *entry, struct rawpmu_batch *batch)
{
	struct rawpmu_branch *branch = &batch->branches[batch->len];

	if (!rawpmu_lbr_decode(lbr, entry, branch) || (!mode->kernel && reveals_kernel(branch)))
		return;
	if (mode->shape.timed) {
		entry->info = lbr->has_info ? rawpmu_rdmsr(lbr->ops->info_msr + offset) : 0;
		batch->timing[batch->len] = lbr->ops->decode_timing(lbr, entry);
	}
	batch->len++;
}

/* Reads the entries newer than @marker, and makes the newest the next marker. */
void rawpmu_lbr_read_new(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode,
			 u64 *marker, struct rawpmu_batch *batch)
{
	const struct rawpmu_lbr_ops *ops = lbr->ops;
	unsigned int age, top = rawpmu_lbr_top(lbr);
	struct rawpmu_lbr_entry entry;
	u64 newest_to = 0;

	batch->len = 0;
	batch->end = RAWPMU_BATCH_OVERRAN;
	for (age = 0; age < lbr->depth && batch->len < mode->shape.depth; age++) {
		u32 offset = rawpmu_lbr_offset(lbr, top, age);

		entry.from = rawpmu_rdmsr(ops->from_msr + offset);
		entry.to = rawpmu_rdmsr(ops->to_msr + offset);
		if (!entry.from) {
			batch->end = entry.to == *marker ? RAWPMU_BATCH_JOINS : RAWPMU_BATCH_WIPED;
			break;
		}
		if (!age)
			newest_to = entry.to;
		keep_entry(lbr, mode, offset, &entry, batch);
	}

	if (newest_to) {
		rawpmu_wrmsr(ops->from_msr + rawpmu_lbr_offset(lbr, top, 0), 0);
		*marker = newest_to;
	} else if (age || batch->end == RAWPMU_BATCH_WIPED) {
		/* The newest entry is a jump to address 0, or was wiped. */
		*marker = rawpmu_lbr_mark(lbr, top);
	}
}

/* In call-stack mode a return pops its call, and the first zero FROM is the bottom. */
void rawpmu_lbr_read_calls(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode,
			   struct rawpmu_batch *batch)
{
	unsigned int age, top = rawpmu_lbr_top(lbr);
	struct rawpmu_lbr_entry entry;

	batch->len = 0;
	batch->end = RAWPMU_BATCH_OVERRAN;
	for (age = 0; age < min_t(unsigned int, lbr->depth, RAWPMU_MAX_DEPTH); age++) {
		u32 offset = rawpmu_lbr_offset(lbr, top, age);

		entry.from = rawpmu_rdmsr(lbr->ops->from_msr + offset);
		if (!entry.from) {
			batch->end = RAWPMU_BATCH_JOINS;
			break;
		}
		entry.to = rawpmu_rdmsr(lbr->ops->to_msr + offset);
		keep_entry(lbr, mode, offset, &entry, batch);
	}
}

/*
 * Every FROM here is a user address without flags. So the TSX quirk, which makes
 * a kernel FROM fault when it is written back as it was read, cannot arise.
 */
void rawpmu_lbr_write_calls(const struct rawpmu_lbr *lbr, unsigned int top,
			    const struct rawpmu_history *history)
{
	unsigned int age;

	lbr->ops->wipe(lbr);
	for (age = 0; age < min(history->len, lbr->depth); age++) {
		u32 offset = rawpmu_lbr_offset(lbr, top, age);

		rawpmu_wrmsr(lbr->ops->from_msr + offset, history->branches[age].from);
		rawpmu_wrmsr(lbr->ops->to_msr + offset, history->branches[age].to);
	}
}
