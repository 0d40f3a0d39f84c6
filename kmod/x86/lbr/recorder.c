// SPDX-License-Identifier: GPL-2.0
/*
 * Borrowing the recorder while a traced thread runs.
 *
 * perf may take it at any interrupt and does not ask, so each visit first checks
 * that the controls are still ours. With interrupts off they then stay so.
 */
#include <linux/percpu.h>

#include "lbr.h"
#include "task/sched.h"

#define FREEZE	DEBUGCTLMSR_FREEZE_LBRS_ON_PMI

/**
 * struct loan - this CPU's recorder while it is ours
 * @lbr: NULL while it is not
 * @filter: what we set
 * @marker: the TO of the entry that the history ends with
 * @found: the controls as they were
 * @found_top: the newest entry as it was
 * @taken: monitors have been told, since it last recorded for us, that someone else has it
 * @batch: too large for the stack of a probe
 */
struct loan {
	const struct rawpmu_lbr *lbr;
	u64 filter;
	u64 marker;
	struct rawpmu_lbr_controls found;
	unsigned int found_top;
	bool taken;
	struct rawpmu_batch batch;
};

static DEFINE_PER_CPU(struct loan, loans);

/* True whether or not a debug trap has cleared the enable bit. */
static __always_inline bool is_set_up_by_us(const struct loan *loan,
					    const struct rawpmu_lbr_controls *now)
{
	return now->filter == loan->filter && !(now->debugctl & FREEZE);
}

static __always_inline bool is_recording_for_us(const struct loan *loan,
						const struct rawpmu_lbr_controls *now)
{
	return now->enable & loan->lbr->ops->enable_bit && is_set_up_by_us(loan, now);
}

/* perf sets the freeze bit, except in call-stack mode and where there is none. */
static bool may_be_perfs(const struct loan *loan, const struct rawpmu_lbr_controls *now)
{
	return now->debugctl & FREEZE ||
	       (now->filter != loan->filter &&
		(!loan->lbr->perf_freezes || now->filter & loan->lbr->ops->call_stack_bit));
}

static void report_taken(struct loan *loan)
{
	if (!loan->taken)
		rawpmu_sched_recorder_taken();
	loan->taken = true;
}

void rawpmu_recorder_start(const struct rawpmu_recorder_mode *mode, struct rawpmu_history *history)
{
	const struct rawpmu_lbr *lbr = rawpmu_lbr_this_cpu();
	struct loan *loan = this_cpu_ptr(&loans);
	struct rawpmu_lbr_controls *found = &loan->found;
	u64 enable;

	if (lbr)
		rawpmu_lbr_read_controls(lbr->ops, found);
	if (!lbr || found->enable & lbr->ops->busy_bits) {
		report_taken(loan);
		rawpmu_history_restart(history, true);
		return;
	}

	loan->lbr = lbr;
	loan->filter = mode->filter;
	loan->found_top = rawpmu_lbr_top(lbr);
	if (mode->shape.call_stack)
		rawpmu_lbr_write_calls(lbr, loan->found_top, history);
	else
		loan->marker = rawpmu_lbr_mark(lbr, loan->found_top);

	/* Left behind by perf, it would let the watchdog's NMI stop the recording. */
	if (found->debugctl & FREEZE)
		rawpmu_wrmsr(MSR_IA32_DEBUGCTLMSR, found->debugctl & ~FREEZE);

	enable = found->enable | lbr->ops->enable_bit;
	if (lbr->ops->filter_msr == lbr->ops->enable_msr)
		enable |= mode->filter;
	else
		rawpmu_wrmsr(lbr->ops->filter_msr, mode->filter);
	rawpmu_wrmsr(lbr->ops->enable_msr, enable);
}

/* Bits of DEBUGCTL that are not ours may have changed meanwhile, so keep them. */
static __always_inline void turn_off(const struct loan *loan, const struct rawpmu_lbr_controls *now)
{
	const struct rawpmu_lbr_ops *ops = loan->lbr->ops;

	rawpmu_wrmsr(ops->enable_msr, now->enable & ~(ops->enable_bit | ops->busy_bits));
}

static void give_back(struct loan *loan, u64 debugctl)
{
	const struct rawpmu_lbr_ops *ops = loan->lbr->ops;

	if (ops->filter_msr != ops->enable_msr)
		rawpmu_wrmsr(ops->filter_msr, loan->found.filter);
	if (loan->found.debugctl & FREEZE)
		rawpmu_wrmsr(MSR_IA32_DEBUGCTLMSR, debugctl | FREEZE);
	if (ops->hand_back)
		ops->hand_back(loan->lbr, loan->found_top, loan->found.filter);
	loan->lbr = NULL;
}

/*
 * Unless perf has the recorder now, the enable bit is still ours to clear. That
 * holds too when the filter reads as zero, because Intel PT or a hypervisor has
 * taken the entries. Left set, the bit would look like another user for good.
 */
static noinline void lose_loan(struct loan *loan, const struct rawpmu_lbr_controls *now)
{
	bool taken = !is_set_up_by_us(loan, now);

	if (!may_be_perfs(loan, now)) {
		turn_off(loan, now);
		give_back(loan, now->debugctl);
	}
	loan->lbr = NULL;
	if (taken)
		report_taken(loan);
}

/* False, with the loan ended and a gap flagged, if branches may have been missed. */
static __always_inline bool check_loan(struct loan *loan, struct rawpmu_lbr_controls *now,
				       struct rawpmu_history *history)
{
	if (likely(loan->lbr)) {
		rawpmu_lbr_read_controls(loan->lbr->ops, now);
		if (likely(is_recording_for_us(loan, now))) {
			loan->taken = false;
			return true;
		}
		lose_loan(loan, now);
	}
	rawpmu_history_restart(history, true);
	return false;
}

/* Call stacks are checked against the thread's stack, and fused branches against its code. */
static noinline void collect_with_memory(struct loan *loan, const struct rawpmu_recorder_mode *mode,
					 struct rawpmu_history *history)
{
	struct rawpmu_batch *batch = &loan->batch;

	if (mode->shape.call_stack) {
		rawpmu_lbr_read_calls(loan->lbr, mode, batch);
		rawpmu_history_add(history, &mode->shape, batch);
	} else {
		rawpmu_lbr_read_new(loan->lbr, mode, &loan->marker, batch);
		rawpmu_lbr_unfuse(mode, batch);
		rawpmu_history_add_fused(history, &mode->shape, batch);
	}
}

static __always_inline void collect(struct loan *loan, const struct rawpmu_recorder_mode *mode,
				    struct rawpmu_history *history)
{
	if (mode->reads_memory) {
		collect_with_memory(loan, mode, history);
		return;
	}
	rawpmu_lbr_read_new(loan->lbr, mode, &loan->marker, &loan->batch);
	rawpmu_history_add(history, &mode->shape, &loan->batch);
}

void rawpmu_recorder_drain(const struct rawpmu_recorder_mode *mode, struct rawpmu_history *history)
{
	struct loan *loan = this_cpu_ptr(&loans);
	struct rawpmu_lbr_controls now;

	if (!check_loan(loan, &now, history)) {
		rawpmu_recorder_start(mode, history);
		return;
	}

	/* Under a user-only filter nothing moves while we read. */
	if (mode->kernel)
		turn_off(loan, &now);
	collect(loan, mode, history);
	if (mode->kernel)
		rawpmu_wrmsr(loan->lbr->ops->enable_msr, now.enable);
}

void rawpmu_recorder_stop(const struct rawpmu_recorder_mode *mode, struct rawpmu_history *history)
{
	struct loan *loan = this_cpu_ptr(&loans);
	struct rawpmu_lbr_controls now;

	if (!check_loan(loan, &now, history))
		return;
	turn_off(loan, &now);
	collect(loan, mode, history);
	give_back(loan, now.debugctl);
}

void rawpmu_recorder_resume(void)
{
	struct loan *loan = this_cpu_ptr(&loans);
	struct rawpmu_lbr_controls now;

	if (!loan->lbr)
		return;
	rawpmu_lbr_read_controls(loan->lbr->ops, &now);
	if (is_set_up_by_us(loan, &now))
		rawpmu_wrmsr(loan->lbr->ops->enable_msr, now.enable | loan->lbr->ops->enable_bit);
}
