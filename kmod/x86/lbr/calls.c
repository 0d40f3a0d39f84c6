// SPDX-License-Identifier: GPL-2.0
/*
 * Call-stack mode, in which a return pops the newest entry.
 *
 * Two markers go among the calls. One lies below the oldest, and is lost if the
 * stack overflows. The other stands for a call that the kernel made.
 */
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>

#include "lbr.h"
#include "x86/insn.h"
#include "x86/user_memory.h"

#define MARKER_BOTTOM	1
#define MARKER_UPCALL	2

#define SHORTEST_CALL	2
/* How far above the stack pointer a return address is looked for. */
#define STACK_REACH	SZ_128K

static bool is_return_address(const struct rawpmu_branch *call, u64 word)
{
	return word - call->from - SHORTEST_CALL <= RAWPMU_INSN_MAX_SIZE - SHORTEST_CALL;
}

/*
 * longjmp(), exceptions and coroutines end calls without a return. So a call
 * counts as open only if its return address is on the thread's own stack, above
 * those of the newer calls. Returns how many of the newest are.
 */
static unsigned int count_open(const struct rawpmu_branch *calls, unsigned int count)
{
	struct pt_regs *regs = task_pt_regs(current);
	const bool wide = user_64bit_mode(regs);
	const unsigned int word = wide ? sizeof(u64) : sizeof(u32);
	u64 at = ALIGN(regs->sp, word), end = at + STACK_REACH;
	unsigned int open;

	if (!count || !current->mm)
		return 0;
	if (at <= current->mm->start_stack)
		end = min_t(u64, end, current->mm->start_stack);

	/* glibc's vfork() keeps its return address in a register. */
	open = is_return_address(calls, wide ? regs->di : regs->cx);
	while (open < count && at < end) {
		union {
			u64 wide[32];
			u32 narrow[64];
		} words;
		unsigned int i, rest = PAGE_SIZE - offset_in_page(at);
		unsigned int size = rawpmu_read_user(&words, at, min_t(u32, rest, sizeof(words)));

		for (i = 0; i < size / word && open < count; i++)
			open += is_return_address(&calls[open],
						  wide ? words.wide[i] : words.narrow[i]);
		/* A large frame can have pages that were never touched. */
		at += size >= word ? size : rest;
	}
	return open;
}

static unsigned int usable_depth(const struct rawpmu_lbr *lbr)
{
	return min_t(unsigned int, lbr->depth, RAWPMU_MAX_DEPTH);
}

static struct rawpmu_lbr_entry read_entry(const struct rawpmu_lbr *lbr,
					  const struct rawpmu_recorder_mode *mode, u32 offset)
{
	return (struct rawpmu_lbr_entry){
		rawpmu_rdmsr(lbr->ops->from_msr + offset),
		rawpmu_rdmsr(lbr->ops->to_msr + offset),
		rawpmu_lbr_info(lbr, mode, offset),
	};
}

void rawpmu_lbr_read_calls(const struct rawpmu_lbr *lbr, const struct rawpmu_recorder_mode *mode,
			   const struct rawpmu_lbr_entry *fetched, struct rawpmu_batch *batch)
{
	unsigned int age, top = rawpmu_lbr_top(lbr);

	batch->len = 0;
	batch->upcalls = 0;
	batch->end = RAWPMU_BATCH_OVERRAN;
	for (age = 0; age < usable_depth(lbr) && batch->end == RAWPMU_BATCH_OVERRAN; age++) {
		u32 offset = rawpmu_lbr_offset(lbr, top, age);
		struct rawpmu_lbr_entry entry = fetched ? fetched[age] : read_entry(lbr, mode, offset);

		if (entry.from == RAWPMU_LBR_MARKER && entry.to == MARKER_UPCALL)
			batch->upcalls |= BIT(age);
		else if (entry.from == RAWPMU_LBR_MARKER && entry.to == MARKER_BOTTOM)
			batch->end = RAWPMU_BATCH_JOINS;
		else if (entry.from && rawpmu_lbr_keep(lbr, mode, &entry, batch, batch->len))
			batch->len++;
		else
			batch->end = RAWPMU_BATCH_WIPED;
	}
	batch->open = count_open(batch->branches, min_t(unsigned int, batch->len, mode->shape.depth));
}

static void write_entry(const struct rawpmu_lbr *lbr, u32 offset, u64 from, u64 to)
{
	rawpmu_wrmsr(lbr->ops->from_msr + offset, from);
	rawpmu_wrmsr(lbr->ops->to_msr + offset, to);
}

/*
 * Every FROM here is a user address without flags. So the TSX quirk, which makes
 * a kernel FROM fault when it is written back as it was read, cannot arise.
 */
void rawpmu_lbr_write_calls(const struct rawpmu_lbr *lbr, unsigned int top,
			    const struct rawpmu_history *history)
{
	unsigned int age, written = 0;

	lbr->ops->wipe(lbr);
	for (age = 0; age < usable_depth(lbr); age++) {
		u32 offset = rawpmu_lbr_offset(lbr, top, age);
		const struct rawpmu_branch *call;

		if (history->calls.upcalls & BIT(age)) {
			write_entry(lbr, offset, RAWPMU_LBR_MARKER, MARKER_UPCALL);
		} else if (written < history->calls.len) {
			call = &history->branches[rawpmu_history_at(history, written++)];
			write_entry(lbr, offset, call->from, call->to);
		} else {
			if (history->calls.whole)
				write_entry(lbr, offset, RAWPMU_LBR_MARKER, MARKER_BOTTOM);
			return;
		}
	}
}
