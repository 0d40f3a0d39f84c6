// SPDX-License-Identifier: GPL-2.0
/*
 * Trying a recorder before trusting it. A hypervisor can offer one that reads
 * as zero, and no manual promises that a marker survives.
 */
#include <linux/percpu.h>

#include "lbr.h"

#define JUMPS		5
#define JUMP_SIZE	3	/* and the byte that it skips */
/* An NMI or SMI can spoil a try. */
#define TRIES		3

static DEFINE_PER_CPU(struct rawpmu_batch, trial_batch);

static bool readable(u32 msr)
{
	u64 value;

	return !rawpmu_rdmsr_safe(msr, &value);
}

bool rawpmu_lbr_exists(const struct rawpmu_lbr *lbr)
{
	const struct rawpmu_lbr_ops *ops = lbr->ops;
	unsigned int age;

	for (age = 0; age < lbr->depth; age++) {
		u32 offset = rawpmu_lbr_offset(lbr, 0, age);

		if (!readable(ops->from_msr + offset) || !readable(ops->to_msr + offset) ||
		    (lbr->has_info && !readable(ops->info_msr + offset)))
			return false;
	}
	return readable(ops->enable_msr) && readable(ops->filter_msr) &&
	       readable(MSR_IA32_DEBUGCTLMSR) && (!ops->top_msr || readable(ops->top_msr));
}

/* On Broadwell and Skylake, the recorder drops writes while Intel PT is on. */
bool rawpmu_lbr_taken_by_pt(const struct rawpmu_lbr *lbr)
{
	const struct rawpmu_lbr_ops *ops = lbr->ops;
	u64 control, found;
	bool dropped;

	if (!boot_cpu_has(X86_FEATURE_INTEL_PT) ||
	    rawpmu_rdmsr_safe(MSR_IA32_RTIT_CTL, &control) || !(control & RTIT_CTL_TRACEEN))
		return false;
	found = rawpmu_rdmsr(ops->filter_msr);
	rawpmu_wrmsr_safe(ops->filter_msr, ops->encode_filter(RAWPMU_BRANCH_USER));
	dropped = !rawpmu_rdmsr(ops->filter_msr);
	rawpmu_wrmsr_safe(ops->filter_msr, found);
	return dropped;
}

/* One statement, so that the compiler adds no branch. Returns the first jump. */
static u64 record_jumps(u32 enable_msr, u64 on, u64 off)
{
	u32 low = lower_32_bits(on);
	u64 first;

	asm volatile("wrmsr\n"
		     "lea 0(%%rip), %[first]\n"
		     ".rept %c[jumps]\n"
		     "jmp . + %c[size]\n"
		     "nop\n"
		     ".endr\n"
		     "mov %[off], %%eax\n"
		     "wrmsr"
		     : [first] "=&r" (first), "+&a" (low)
		     : "c" (enable_msr), "d" (upper_32_bits(on)), [off] "r" (lower_32_bits(off)),
		       [jumps] "i" (JUMPS), [size] "i" (JUMP_SIZE)
		     : "memory");
	return first;
}

static bool holds_jumps(const struct rawpmu_batch *batch, u64 first)
{
	unsigned int age;

	if (batch->end != RAWPMU_BATCH_JOINS || batch->len != JUMPS)
		return false;
	for (age = 0; age < JUMPS; age++) {
		u64 from = first + (u64)(JUMPS - 1 - age) * JUMP_SIZE;

		if (batch->branches[age].from != from || batch->branches[age].to != from + JUMP_SIZE)
			return false;
	}
	return true;
}

/* Twice round the stack, so that a wrong depth shows too. */
static bool records_exactly(const struct rawpmu_lbr *lbr, u64 off, bool saving)
{
	const struct rawpmu_recorder_mode mode = { .shape.depth = JUMPS + 1, .kernel = true };
	struct rawpmu_batch *batch = this_cpu_ptr(&trial_batch);
	u64 marker = rawpmu_lbr_mark(lbr, rawpmu_lbr_top(lbr));
	unsigned int recorded;

	for (recorded = 0; recorded <= 2 * lbr->depth; recorded += JUMPS) {
		u64 first = record_jumps(lbr->ops->enable_msr, off | lbr->ops->enable_bit, off);
		const struct rawpmu_lbr_entry *saved = saving ? rawpmu_lbr_save(lbr) : NULL;

		if (saving && !saved)
			return false;
		rawpmu_lbr_read_new(lbr, &mode, saved, &marker, batch);
		if (lbr->ops->fuses)
			rawpmu_lbr_unfuse(&mode, batch);
		if (!holds_jumps(batch, first))
			return false;
	}
	return true;
}

/*
 * XSAVES must give every word that the registers do, and leave the recorder on. Under
 * a user-only filter, the jumps and markers that fill the stack stand still meanwhile.
 */
static bool saves_whole_stack(const struct rawpmu_lbr *lbr, u64 off)
{
	const struct rawpmu_lbr_ops *ops = lbr->ops;
	u64 on = ops->encode_filter(RAWPMU_BRANCH_USER | RAWPMU_BRANCH_ANY) | ops->enable_bit;
	const struct rawpmu_lbr_entry *saved;
	unsigned int age;
	bool same;

	rawpmu_wrmsr(ops->enable_msr, on);
	saved = rawpmu_lbr_save(lbr);
	same = saved && rawpmu_rdmsr(ops->enable_msr) == on;
	for (age = 0; same && age < lbr->depth; age++)
		same = saved[age].from == rawpmu_rdmsr(ops->from_msr + age) &&
		       saved[age].to == rawpmu_rdmsr(ops->to_msr + age) &&
		       saved[age].info == rawpmu_rdmsr(ops->info_msr + age);
	rawpmu_wrmsr(ops->enable_msr, off);
	return same;
}

static bool passes(const struct rawpmu_lbr *lbr, u64 off, bool saving)
{
	unsigned int try;

	for (try = 0; try < TRIES; try++) {
		if (records_exactly(lbr, off, saving) && (!saving || saves_whole_stack(lbr, off)))
			return true;
	}
	return false;
}

/* Tries, safely, each write that the rest of the driver makes with no check for a fault. */
static bool accepts_writes(const struct rawpmu_lbr *lbr, unsigned int top, u64 filter, u64 off)
{
	const struct rawpmu_lbr_ops *ops = lbr->ops;

	return !rawpmu_wrmsr_safe(ops->from_msr, RAWPMU_LBR_MARKER) &&
	       !rawpmu_wrmsr_safe(ops->to_msr, RAWPMU_LBR_MARKER) &&
	       (!ops->top_msr || !rawpmu_wrmsr_safe(ops->top_msr, top)) &&
	       !rawpmu_wrmsr_safe(ops->filter_msr, filter) &&
	       !rawpmu_wrmsr_safe(ops->enable_msr, off | ops->enable_bit) &&
	       !rawpmu_wrmsr_safe(ops->enable_msr, off);
}

bool rawpmu_lbr_works(struct rawpmu_lbr *lbr)
{
	const struct rawpmu_lbr_ops *ops = lbr->ops;
	u64 filter = ops->encode_filter(RAWPMU_BRANCH_KERNEL | RAWPMU_BRANCH_JUMP);
	unsigned int top = rawpmu_lbr_top(lbr);
	struct rawpmu_lbr_controls found;
	bool works = false;
	u64 off;

	rawpmu_lbr_read_controls(ops, &found);
	off = ops->filter_msr == ops->enable_msr ? filter : found.enable;

	if (accepts_writes(lbr, top, filter, off)) {
		works = passes(lbr, off, false);
		if (works && lbr->area && !passes(lbr, off, true))
			lbr->area = NULL;
		if (ops->hand_back)
			ops->hand_back(lbr, top, found.filter);
	}

	rawpmu_wrmsr_safe(ops->enable_msr, found.enable);
	rawpmu_wrmsr_safe(ops->filter_msr, found.filter);
	return works;
}
