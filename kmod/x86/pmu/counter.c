// SPDX-License-Identifier: GPL-2.0
/*
 * Starting, reading and stopping counters. Intel's and AMD's differ only in data. Only a
 * schedule's own bits of the shared controls change, so several can run side by side.
 */
#include <linux/bitops.h>
#include <linux/math.h>

#include "check.h"
#include "x86/msr_io.h"

#define METRICS_PAIR	(BIT_ULL(RAWPMU_SLOTS_COUNTER) | RAWPMU_GLOBAL_METRICS)

#define for_each_assignment(used, schedule) \
	for ((used) = (schedule)->arch.assignments; \
	     (used) < (schedule)->arch.assignments + (schedule)->arch.nr; (used)++)

static bool is_fixed(const struct rawpmu_assignment *used)
{
	return used->counter >= RAWPMU_FIRST_FIXED;
}

static unsigned int index_of(const struct rawpmu_arch_running *running,
			     const struct rawpmu_assignment *used)
{
	return used - running->schedule->arch.assignments;
}

static bool has_fixed(const struct rawpmu_schedule *schedule)
{
	return schedule->units & RAWPMU_UNITS_FIXED;
}

static void invalidate(struct rawpmu_arch_running *running, u64 counters, u32 msr, u64 ours,
		       u64 found)
{
	if (!(counters & ~running->invalid))
		return;
	running->invalid |= counters;
	running->changed = (struct rawpmu_mismatch){ msr, ours, found };
}

static void invalidate_readers(struct rawpmu_arch_running *running, unsigned int reg, u64 found)
{
	const struct rawpmu_assignment *used;

	for_each_assignment(used, running->schedule) {
		if (used->extras & BIT(reg))
			invalidate(running, BIT_ULL(used->counter), rawpmu_pmu_extra_msr(reg),
				   running->schedule->arch.extra[reg], found);
	}
}

static void take_if_idle(struct rawpmu_arch_running *running, const struct rawpmu_assignment *used)
{
	const struct rawpmu_schedule *schedule = running->schedule;
	u64 found, busy;
	u32 msr;

	if (is_fixed(used)) {
		msr = schedule->pmu->fixed_control_msr;
		found = running->fixed_before;
		busy = found & rawpmu_fixed_field(used->counter, RAWPMU_FIXED_MODES);
	} else {
		msr = rawpmu_pmu_selector_msr(schedule->pmu, used->counter);
		found = rawpmu_rdmsr(msr);
		busy = found & RAWPMU_SELECT_ENABLE;
		running->counters[index_of(running, used)].selector_before = found;
	}
	if (busy)
		invalidate(running, BIT_ULL(used->counter), msr, 0, found);
	else
		running->programmed |= BIT_ULL(used->counter);
}

/* Safe accessors, since this CPU may have been offline when the values were tried. */
static void start_extras(struct rawpmu_arch_running *running)
{
	const struct rawpmu_schedule *schedule = running->schedule;
	unsigned long extras = schedule->arch.extras;
	unsigned int reg;

	for_each_set_bit(reg, &extras, RAWPMU_NR_EXTRA_REGS) {
		u64 *before = &running->extra_before[reg];
		u32 msr = rawpmu_pmu_extra_msr(reg);

		/* With a zero there nobody can be counting, so there is no need to look. */
		if (rawpmu_rdmsr_safe(msr, before) ||
		    (*before && rawpmu_extras_in_use(schedule->pmu) & BIT(reg)) ||
		    rawpmu_wrmsr_safe(msr, schedule->arch.extra[reg]))
			invalidate_readers(running, reg, *before);
	}
}

static u64 set_counter(const struct rawpmu_pmu *pmu, unsigned int counter, u64 total)
{
	u64 writable = rawpmu_pmu_writable_mask(pmu, counter);
	u64 value = total & writable;

	rawpmu_wrmsr(rawpmu_pmu_counter_msr(pmu, counter), value);
	return writable == U32_MAX ? sign_extend64(value, 31) : value;
}

static u64 with_fixed(u64 control, unsigned int counter, u64 field)
{
	return (control & ~rawpmu_fixed_field(counter, RAWPMU_FIXED_FIELD)) |
	       rawpmu_fixed_field(counter, field);
}

static u64 fixed_of(u64 control, unsigned int counter)
{
	return (control >> rawpmu_fixed_shift(counter)) & RAWPMU_FIXED_FIELD;
}

static bool reads_metrics(const struct rawpmu_arch_running *running)
{
	return (running->programmed & METRICS_PAIR) == METRICS_PAIR;
}

/* The metrics are right only if both registers start from zero, while neither counts. */
static void zero_metrics(struct rawpmu_arch_running *running)
{
	const struct rawpmu_assignment *used;

	for_each_assignment(used, running->schedule) {
		if (used->counter == RAWPMU_SLOTS_COUNTER)
			running->counters[index_of(running, used)].value =
				set_counter(running->schedule->pmu, used->counter, 0);
	}
	rawpmu_wrmsr(RAWPMU_MSR_METRICS, 0);
}

void rawpmu_arch_counters_start(struct rawpmu_arch_running *running,
				const struct rawpmu_schedule *schedule, const u64 *totals)
{
	const struct rawpmu_pmu *pmu = schedule->pmu;
	const struct rawpmu_assignment *used;
	u64 fixed;

	running->schedule = schedule;
	running->programmed = 0;
	running->invalid = 0;
	running->fixed_before = has_fixed(schedule) ? rawpmu_rdmsr(pmu->fixed_control_msr) : 0;
	for_each_assignment(used, schedule)
		take_if_idle(running, used);
	if (schedule->arch.metric_counts && running->programmed & BIT_ULL(RAWPMU_SLOTS_COUNTER))
		running->programmed |= RAWPMU_GLOBAL_METRICS;

	/* The global control makes them all start, and later stop, at one instant. */
	if (pmu->global_control_msr) {
		running->global_before = rawpmu_rdmsr(pmu->global_control_msr);
		if (running->global_before & running->programmed)
			rawpmu_wrmsr(pmu->global_control_msr,
				     running->global_before & ~running->programmed);
	}

	start_extras(running);
	fixed = running->fixed_before;
	for_each_assignment(used, schedule) {
		if (!(running->programmed & BIT_ULL(used->counter)))
			continue;
		running->counters[index_of(running, used)].value =
			set_counter(pmu, used->counter,
				    used->count == RAWPMU_NO_COUNT ? 0 : totals[used->count]);
		/* A fault shows at the next check. */
		if (is_fixed(used))
			fixed = with_fixed(fixed, used->counter, used->control);
		else
			rawpmu_wrmsr_safe(rawpmu_pmu_selector_msr(pmu, used->counter),
					  used->control);
	}
	if (reads_metrics(running))
		zero_metrics(running);
	if (fixed != running->fixed_before)
		rawpmu_wrmsr_safe(pmu->fixed_control_msr, fixed);
	if (pmu->global_control_msr)
		rawpmu_wrmsr(pmu->global_control_msr, running->global_before | running->programmed);
}

/* Returns the global control, or 0 where there is none. */
static u64 check_global(struct rawpmu_arch_running *running)
{
	u32 msr = running->schedule->pmu->global_control_msr;
	u64 global;

	if (!msr)
		return 0;
	global = rawpmu_rdmsr(msr);
	invalidate(running, running->programmed & ~global, msr, global | running->programmed,
		   global);
	return global;
}

static void check_extras(struct rawpmu_arch_running *running, bool restore)
{
	const struct rawpmu_schedule *schedule = running->schedule;
	unsigned long extras = schedule->arch.extras;
	unsigned int reg;

	for_each_set_bit(reg, &extras, RAWPMU_NR_EXTRA_REGS) {
		u32 msr = rawpmu_pmu_extra_msr(reg);
		u64 found = 0;

		if (rawpmu_rdmsr_safe(msr, &found) || found != schedule->arch.extra[reg])
			invalidate_readers(running, reg, found);
		else if (restore)
			rawpmu_wrmsr(msr, running->extra_before[reg]);
	}
}

/* A counter that someone else has programmed is theirs from then on. */
static void check_controls(struct rawpmu_arch_running *running, bool restore)
{
	const struct rawpmu_schedule *schedule = running->schedule;
	u64 fixed = has_fixed(schedule) ? rawpmu_rdmsr(schedule->pmu->fixed_control_msr) : 0;
	const struct rawpmu_assignment *used;
	u64 restored = fixed;

	for_each_assignment(used, schedule) {
		unsigned int counter = used->counter;
		u64 ours, found;
		u32 msr;

		if (!(running->programmed & BIT_ULL(counter)))
			continue;
		if (is_fixed(used)) {
			msr = schedule->pmu->fixed_control_msr;
			ours = with_fixed(fixed, counter, used->control);
			found = fixed;
		} else {
			msr = rawpmu_pmu_selector_msr(schedule->pmu, counter);
			ours = used->control;
			found = rawpmu_rdmsr(msr);
		}

		if (found != ours) {
			invalidate(running, BIT_ULL(counter), msr, ours, found);
			running->programmed &= ~BIT_ULL(counter);
		} else if (restore && is_fixed(used)) {
			restored = with_fixed(restored, counter,
					      fixed_of(running->fixed_before, counter));
		} else if (restore) {
			rawpmu_wrmsr(msr,
				     running->counters[index_of(running, used)].selector_before);
		}
	}
	if (restored != fixed)
		rawpmu_wrmsr(schedule->pmu->fixed_control_msr, restored);
}

static void add(unsigned int count, u64 amount, u64 *totals, u64 *more_totals)
{
	totals[count] += amount;
	if (more_totals)
		more_totals[count] += amount;
}

/* Both registers must be paused. Returns the counts that cannot be trusted. */
static u32 add_metrics(struct rawpmu_arch_running *running, u64 *totals, u64 *more_totals)
{
	const struct rawpmu_arch_schedule *schedule = &running->schedule->arch;
	unsigned int byte, count;
	u64 slots, shares;

	if (running->invalid & METRICS_PAIR)
		return schedule->metric_counts;
	slots = native_read_pmc(rawpmu_pmu_rdpmc_index(RAWPMU_SLOTS_COUNTER));
	/* A hypervisor may lack the RDPMC of this register. Reading the MSR was tried at load. */
	shares = rawpmu_rdmsr(RAWPMU_MSR_METRICS);
	for (byte = 0; byte < RAWPMU_NR_METRICS; byte++, shares >>= BITS_PER_BYTE) {
		unsigned long counts = schedule->metrics[byte];

		for_each_set_bit(count, &counts, RAWPMU_MAX_COUNTS)
			add(count, DIV_ROUND_CLOSEST_ULL(slots * (shares & U8_MAX), U8_MAX),
			    totals, more_totals);
	}
	return 0;
}

static u32 add_up(struct rawpmu_arch_running *running, u64 *totals, u64 *more_totals)
{
	const struct rawpmu_schedule *schedule = running->schedule;
	const struct rawpmu_assignment *used;
	u32 invalid = 0;

	for_each_assignment(used, schedule) {
		u64 *last = &running->counters[index_of(running, used)].value;
		u64 mask = rawpmu_pmu_counter_mask(schedule->pmu, used->counter);
		u64 now, delta;

		if (used->count == RAWPMU_NO_COUNT)
			continue;
		now = native_read_pmc(rawpmu_pmu_rdpmc_index(used->counter));
		delta = (now - *last) & mask;

		/* No event fills half the range between two reads, so someone set it back. */
		if (delta > mask / 2)
			invalidate(running, BIT_ULL(used->counter),
				   rawpmu_pmu_counter_msr(schedule->pmu, used->counter),
				   *last & mask, now);
		if (running->invalid & BIT_ULL(used->counter)) {
			invalid |= BIT(used->count);
			continue;
		}
		*last = now;
		add(used->count, delta, totals, more_totals);
	}
	if (schedule->arch.metric_counts)
		invalid |= add_metrics(running, totals, more_totals);
	return invalid;
}

u32 rawpmu_arch_counters_collect(struct rawpmu_arch_running *running, u64 *totals, u64 *more_totals)
{
	u32 invalid, msr = running->schedule->pmu->global_control_msr;
	u64 global = check_global(running);

	check_controls(running, false);
	check_extras(running, false);
	if (!reads_metrics(running))
		return add_up(running, totals, more_totals);

	/* A share has only 8 bits, so each reading starts afresh. */
	rawpmu_wrmsr(msr, global & ~METRICS_PAIR);
	invalid = add_up(running, totals, more_totals);
	zero_metrics(running);
	rawpmu_wrmsr(msr, global);
	return invalid;
}

u32 rawpmu_arch_counters_stop(struct rawpmu_arch_running *running, u64 *totals, u64 *more_totals)
{
	u32 msr = running->schedule->pmu->global_control_msr;
	u64 global = check_global(running);
	u64 paused = global & ~running->programmed;

	if (paused != global)
		rawpmu_wrmsr(msr, paused);
	check_controls(running, true);
	check_extras(running, true);

	global = (global & ~running->programmed) | (running->global_before & running->programmed);
	if (msr && global != paused)
		rawpmu_wrmsr(msr, global);
	return add_up(running, totals, more_totals);
}

struct rawpmu_mismatch rawpmu_arch_counters_mismatch(const struct rawpmu_arch_running *running)
{
	return running->changed;
}
