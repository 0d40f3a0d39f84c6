// SPDX-License-Identifier: GPL-2.0
/*
 * Turning the buffer's slots into branches. Slot 0 is the newest. An indirect branch takes
 * two: its target, and then its source. A direct one has only its source, so its target
 * comes from the instruction. Wherever a branch is not certain, the batch ends with a gap.
 */
#include "arch.h"
#include "bhrb.h"
#include "code.h"

#define SLOT_MISPREDICTED	BIT(0)
#define SLOT_TARGET		BIT(1)
#define SLOT_ADDRESS		GENMASK_ULL(63, 2)

/* The slot's number is part of the instruction. */
#define READ_1(n)	case n: asm volatile("mfbhrbe %0,%1" : "=r" (value) : "i" (n)); break
#define READ_4(n)	READ_1(n); READ_1((n) + 1); READ_1((n) + 2); READ_1((n) + 3)
#define READ_16(n)	READ_4(n); READ_4((n) + 4); READ_4((n) + 8); READ_4((n) + 12)

static u64 read_slot(unsigned int slot)
{
	u64 value = 0;

	switch (slot) {
	READ_16(0);
	READ_16(16);
	}
	return value;
}

/* @target is the slot before @source, or 0. False unless the instruction there agrees. */
static bool make_branch(struct rawpmu_code_page *page, u64 source, u64 target,
			struct rawpmu_branch *branch)
{
	struct rawpmu_insn insn;
	u32 word;

	/* The CPU can note that it missed a branch, or give a target with no source. */
	branch->from = source & SLOT_ADDRESS;
	if (!branch->from || source & SLOT_TARGET || !rawpmu_code_read(page, branch->from, &word))
		return false;
	rawpmu_insn_decode(word, branch->from, &insn);

	branch->to = target ? target & SLOT_ADDRESS : insn.target;
	return target ? insn.kind && !insn.target : insn.target && !page->may_change;
}

void rawpmu_bhrb_read(const struct rawpmu_history_shape *shape, struct rawpmu_batch *batch)
{
	struct rawpmu_code_page page = {};
	unsigned int slot = 0;

	/* A full buffer does not show whether older branches were pushed out. */
	batch->end = RAWPMU_BATCH_OVERRAN;
	for (batch->len = 0; batch->len < shape->depth && slot < RAWPMU_BHRB_SLOTS; batch->len++) {
		u64 source = read_slot(slot++), target = 0;

		if (!source) {
			batch->end = RAWPMU_BATCH_JOINS;
			return;
		}
		if (source & SLOT_TARGET) {
			if (slot == RAWPMU_BHRB_SLOTS)
				return;
			target = source;
			source = read_slot(slot++);
		}
		if (!make_branch(&page, source, target, &batch->branches[batch->len])) {
			batch->end = RAWPMU_BATCH_WIPED;
			return;
		}
		batch->timing[batch->len] = (struct rawpmu_timing){
			.flags = (source | target) & SLOT_MISPREDICTED ? RAWPMU_TIMING_MISPREDICTED :
									 RAWPMU_TIMING_PREDICTED,
		};
	}
}
