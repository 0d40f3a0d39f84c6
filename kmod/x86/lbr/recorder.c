// SPDX-License-Identifier: GPL-2.0
/*
 * Using the recorder while a traced thread runs.
 *
 * perf may take it at any interrupt and does not ask, so each access first checks
 * that the controls are still ours. With interrupts off they then stay so.
 */
#include <linux/percpu.h>

#include "core/notice.h"
#include "lbr.h"

#define FREEZE	DEBUGCTLMSR_FREEZE_LBRS_ON_PMI

/**
 * struct cpu_state - this CPU's recorder while it is ours
 * @lbr: NULL while it is not
 * @filter: what we set
 * @marker: the TO of the entry that the history ends with
 * @found: the controls as they were
 * @found_top: the newest entry as it was
 * @taken: a notice has said that someone else has it, and it has not been ours since
 * @batch: too large for the stack of a probe
 */
struct cpu_state {
	const struct rawpmu_lbr *lbr;
	u64 filter;
	u64 marker;
	struct rawpmu_lbr_controls found;
	unsigned int found_top;
	bool taken;
	struct rawpmu_batch batch;
};

static DEFINE_PER_CPU(struct cpu_state, cpu_states);

/* True whether or not a debug trap has cleared the enable bit. */
static __always_inline bool is_set_up_by_us(const struct cpu_state *cpu,
					    const struct rawpmu_lbr_controls *now)
{
	return now->filter == cpu->filter && !(now->debugctl & FREEZE);
}

static __always_inline bool is_recording_for_us(const struct cpu_state *cpu,
						const struct rawpmu_lbr_controls *now)
{
	return now->enable & cpu->lbr->ops->enable_bit && is_set_up_by_us(cpu, now);
}

/* perf sets the freeze bit, except in call-stack mode and where there is none. */
static bool may_be_perfs(const struct cpu_state *cpu, const struct rawpmu_lbr_controls *now)
{
	return now->debugctl & FREEZE ||
	       (now->filter != cpu->filter &&
		(!cpu->lbr->perf_freezes || now->filter & cpu->lbr->ops->call_stack_bit));
}

static void report_taken(struct cpu_state *cpu, const struct rawpmu_recorder_mode *mode)
{
	if (!cpu->taken)
		rawpmu_notice(RAWPMU_NOTICE_KIND_RECORDER_TAKEN, mode->ctx, smp_processor_id());
	cpu->taken = true;
}

void rawpmu_arch_recorder_start(const struct rawpmu_recorder_mode *mode,
				struct rawpmu_history *history)
{
	const struct rawpmu_lbr *lbr = rawpmu_lbr_this_cpu();
	struct cpu_state *cpu = this_cpu_ptr(&cpu_states);
	struct rawpmu_lbr_controls *found = &cpu->found;
	u64 enable;

	if (lbr)
		rawpmu_lbr_read_controls(lbr->ops, found);
	if (!lbr || found->enable & lbr->ops->busy_bits) {
		report_taken(cpu, mode);
		rawpmu_history_restart(history, true);
		return;
	}

	cpu->lbr = lbr;
	cpu->filter = mode->filter;
	cpu->found_top = rawpmu_lbr_top(lbr);
	if (mode->shape.call_stack)
		rawpmu_lbr_write_calls(lbr, cpu->found_top, history);
	else
		cpu->marker = rawpmu_lbr_mark(lbr, cpu->found_top);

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
static __always_inline void turn_off(const struct cpu_state *cpu,
				     const struct rawpmu_lbr_controls *now)
{
	const struct rawpmu_lbr_ops *ops = cpu->lbr->ops;

	rawpmu_wrmsr(ops->enable_msr, now->enable & ~(ops->enable_bit | ops->busy_bits));
}

static void give_back(struct cpu_state *cpu, u64 debugctl)
{
	const struct rawpmu_lbr_ops *ops = cpu->lbr->ops;

	if (ops->filter_msr != ops->enable_msr)
		rawpmu_wrmsr(ops->filter_msr, cpu->found.filter);
	if (cpu->found.debugctl & FREEZE)
		rawpmu_wrmsr(MSR_IA32_DEBUGCTLMSR, debugctl | FREEZE);
	if (ops->hand_back)
		ops->hand_back(cpu->lbr, cpu->found_top, cpu->found.filter);
	cpu->lbr = NULL;
}

/*
 * Unless perf has the recorder now, the enable bit is still ours to clear. That
 * holds too when the filter reads as zero, because Intel PT or a hypervisor has
 * taken the entries. Left set, the bit would look like another user for good.
 */
static noinline void lose_recorder(struct cpu_state *cpu, const struct rawpmu_recorder_mode *mode,
				   u64 enable, u64 filter, u64 debugctl)
{
	/* They come singly, so that the caller's stay in registers. */
	const struct rawpmu_lbr_controls now = { enable, filter, debugctl };
	bool taken = !is_set_up_by_us(cpu, &now);

	if (!may_be_perfs(cpu, &now)) {
		turn_off(cpu, &now);
		give_back(cpu, debugctl);
	}
	cpu->lbr = NULL;
	if (taken)
		report_taken(cpu, mode);
}

/* If branches may have been missed, gives the recorder up, flags a gap and returns false. */
static __always_inline bool check_recorder(struct cpu_state *cpu,
					   const struct rawpmu_recorder_mode *mode,
					   struct rawpmu_lbr_controls *now,
					   struct rawpmu_history *history)
{
	if (likely(cpu->lbr)) {
		rawpmu_lbr_read_controls(cpu->lbr->ops, now);
		if (likely(is_recording_for_us(cpu, now))) {
			cpu->taken = false;
			return true;
		}
		lose_recorder(cpu, mode, now->enable, now->filter, now->debugctl);
	}
	rawpmu_history_restart(history, true);
	return false;
}

static __always_inline void collect(struct cpu_state *cpu, const struct rawpmu_recorder_mode *mode,
				    struct rawpmu_history *history, bool stopping)
{
	const struct rawpmu_lbr_entry *fetched =
		cpu->lbr->area ? rawpmu_lbr_fetch(cpu->lbr, mode, history, stopping) : NULL;
	struct rawpmu_batch *batch = &cpu->batch;

	if (mode->shape.call_stack)
		rawpmu_lbr_read_calls(cpu->lbr, mode, fetched, batch);
	else
		rawpmu_lbr_read_new(cpu->lbr, mode, fetched, &cpu->marker, batch);

	if (cpu->lbr->ops->fuses) {
		rawpmu_lbr_unfuse(mode, batch);
		rawpmu_history_add_fused(history, &mode->shape, batch);
	} else {
		rawpmu_history_add(history, &mode->shape, batch);
	}
}

void rawpmu_arch_recorder_drain(const struct rawpmu_recorder_mode *mode,
				struct rawpmu_history *history)
{
	struct cpu_state *cpu = this_cpu_ptr(&cpu_states);
	struct rawpmu_lbr_controls now;

	if (!check_recorder(cpu, mode, &now, history)) {
		rawpmu_arch_recorder_start(mode, history);
		return;
	}

	/* Under a user-only filter nothing moves while we read. */
	if (mode->kernel)
		turn_off(cpu, &now);
	collect(cpu, mode, history, false);
	if (mode->kernel)
		rawpmu_wrmsr(cpu->lbr->ops->enable_msr, now.enable);
}

void rawpmu_arch_recorder_stop(const struct rawpmu_recorder_mode *mode,
			       struct rawpmu_history *history)
{
	struct cpu_state *cpu = this_cpu_ptr(&cpu_states);
	struct rawpmu_lbr_controls now;

	if (!check_recorder(cpu, mode, &now, history))
		return;
	turn_off(cpu, &now);
	collect(cpu, mode, history, true);
	give_back(cpu, now.debugctl);
}

void rawpmu_lbr_resume(void)
{
	struct cpu_state *cpu = this_cpu_ptr(&cpu_states);
	struct rawpmu_lbr_controls now;

	if (!cpu->lbr)
		return;
	rawpmu_lbr_read_controls(cpu->lbr->ops, &now);
	if (is_set_up_by_us(cpu, &now))
		rawpmu_wrmsr(cpu->lbr->ops->enable_msr, now.enable | cpu->lbr->ops->enable_bit);
}
