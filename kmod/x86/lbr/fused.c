// SPDX-License-Identifier: GPL-2.0
/*
 * AMD fuses a branch with instructions before it, such as a compare, and
 * records where those start. Only the code says where the branch is.
 *
 * A first pass settles the common cases, reading user memory in place. What it
 * leaves is copied and decoded in full. Nothing is cached, so nothing can be stale.
 */
#include <linux/mm.h>
#include <linux/sched/task_stack.h>

#include "lbr.h"
#include "x86/insn_common.h"
#include "x86/user_memory.h"

/* The branch starts within one instruction's greatest size of FROM. */
#define WINDOW	(2 * RAWPMU_INSN_MAX_SIZE)

static unsigned int read_code(const struct rawpmu_recorder_mode *mode, u8 *code, u64 address)
{
	unsigned int size = min_t(u64, WINDOW, PAGE_SIZE - offset_in_page(address));

	if ((s64)address >= 0)
		return rawpmu_read_user(code, address, WINDOW);
	if (!mode->kernel || copy_from_kernel_nofault(code, (void *)address, size))
		return 0;
	return copy_from_kernel_nofault(code + size, (void *)address + size, WINDOW - size) ?
	       size : WINDOW;
}

/* A 64-bit task can run 32-bit code, whose "dec; jnz" looks like one jump with a REX prefix. */
static bool is_64bit(u64 address, const u8 *code)
{
	if (address > U32_MAX)
		return true;
	if ((code[0] & 0xf0) == 0x40 &&
	    ((code[1] & 0xf0) == 0x70 || (code[1] == 0x0f && (code[2] & 0xf0) == 0x80)))
		return false;
	return user_64bit_mode(task_pt_regs(current));
}

static bool find_branch(const struct rawpmu_recorder_mode *mode, struct rawpmu_branch *branch)
{
	u8 code[WINDOW] = {};
	unsigned int at, size = read_code(mode, code, branch->from);
	bool wide = is_64bit(branch->from, code);
	struct rawpmu_insn insn;

	for (at = 0; at < RAWPMU_INSN_MAX_SIZE; at = insn.next - branch->from) {
		if (!rawpmu_insn_decode(code + at, size - at, branch->from + at, wide, &insn))
			return false;
		if (!insn.kind)
			continue;
		/* Another target means that the code was rewritten since. */
		if (insn.kind & RAWPMU_BRANCH_DIRECT && insn.target != branch->to)
			return false;
		branch->from += at;
		return true;
	}
	return false;
}

/*
 * Sets a bit of *@left, by age, for each branch that it does not settle. Opening user
 * memory takes a barrier, so that is done once for the batch.
 */
static __always_inline void find_common_branches(struct rawpmu_batch *batch, u32 *left, bool wide)
{
	const u64 limit = wide ? TASK_SIZE_MAX - PAGE_SIZE : U32_MAX;
	struct rawpmu_branch *branch = batch->branches, *end = branch + batch->len;

	if (!user_access_begin((void __user *)NULL, limit + WINDOW))
		goto leave_rest;
	for (; branch < end; branch++) {
		u64 code, at = branch->from;
		enum rawpmu_skip found = RAWPMU_UNCOMMON;

		if (likely(at <= limit)) {
			do {
				unsafe_get_user(code, (const u64 __user *)at, fault);
				found = rawpmu_skip_insn(code, &at, branch->to, wide);
			} while (found == RAWPMU_SKIPPED && at - branch->from < RAWPMU_INSN_MAX_SIZE);
		}
		if (likely(found == RAWPMU_AT_BRANCH))
			branch->from = at;
		else
			*left |= BIT(branch - batch->branches);
	}
	user_access_end();
	return;

	/* Faults are dear, and the rest may well be in the same page. */
fault:
	user_access_end();
leave_rest:
	*left |= U32_MAX << (branch - batch->branches);
}

/* Out of line, so that the loop has the registers to itself. */
static noinline void find_common(struct rawpmu_batch *batch, u32 *left)
{
	if (likely(user_64bit_mode(task_pt_regs(current))))
		find_common_branches(batch, left, true);
	else
		find_common_branches(batch, left, false);
}

/* Returns a bit for each branch that is left. */
static u32 first_pass(struct rawpmu_batch *batch)
{
	unsigned long dr7;
	u32 left = 0;

	/* An interrupt can find other page tables loaded. Only rawpmu_read_user() can tell. */
	if (!in_task() || !current->mm)
		return U32_MAX;

	dr7 = rawpmu_arch_suspend_watchpoints();
	pagefault_disable();
	find_common(batch, &left);
	pagefault_enable();
	rawpmu_arch_resume_watchpoints(dr7);
	return left;
}

void rawpmu_lbr_unfuse(const struct rawpmu_recorder_mode *mode, struct rawpmu_batch *batch)
{
	u32 left = batch->len ? first_pass(batch) : 0;
	unsigned int age = batch->len;

	BUILD_BUG_ON(BITS_PER_TYPE(left) < RAWPMU_MAX_DEPTH);
	batch->inexact = 0;
	while (left && age--) {
		if (left & BIT(age) && !find_branch(mode, &batch->branches[age]))
			batch->inexact = age + 1;
	}
}
