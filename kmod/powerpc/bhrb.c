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

/* A history goes back and forth among a few pages, and each costs a walk of the page tables. */
#define NR_PAGES		4

/* The slot's number is part of the instruction. */
#define CASE(n)	case n: asm volatile("mfbhrbe %0,%1" : "=r" (value) : "i" (n)); break

static u64 read_slot(unsigned int slot)
{
	u64 value = 0;

	switch (slot) {
	CASE(0); CASE(1); CASE(2); CASE(3); CASE(4); CASE(5); CASE(6); CASE(7);
	CASE(8); CASE(9); CASE(10); CASE(11); CASE(12); CASE(13); CASE(14); CASE(15);
	CASE(16); CASE(17); CASE(18); CASE(19); CASE(20); CASE(21); CASE(22); CASE(23);
	CASE(24); CASE(25); CASE(26); CASE(27); CASE(28); CASE(29); CASE(30); CASE(31);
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
	struct rawpmu_code_page pages[NR_PAGES] = {};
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
		if (!make_branch(&pages[(source >> PAGE_SHIFT) % NR_PAGES], source, target,
				 &batch->branches[batch->len])) {
			batch->end = RAWPMU_BATCH_WIPED;
			return;
		}
		batch->timing[batch->len] = (struct rawpmu_timing){
			.flags = (source | target) & SLOT_MISPREDICTED ? RAWPMU_TIMING_MISPREDICTED :
									 RAWPMU_TIMING_PREDICTED,
		};
	}
}
