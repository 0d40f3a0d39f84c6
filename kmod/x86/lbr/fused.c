// SPDX-License-Identifier: GPL-2.0
/*
 * AMD fuses a branch with instructions before it, such as a compare, and
 * records where those start. Only the code says where the branch is.
 */
#include <linux/mm.h>
#include <linux/sched/task_stack.h>

#include "lbr.h"
#include "x86/insn.h"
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

void rawpmu_lbr_unfuse(const struct rawpmu_recorder_mode *mode, struct rawpmu_batch *batch)
{
	unsigned int age = batch->len;

	batch->inexact = 0;
	while (age--) {
		if (!find_branch(mode, &batch->branches[age]))
			batch->inexact = age + 1;
	}
}
