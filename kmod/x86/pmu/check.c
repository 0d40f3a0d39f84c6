// SPDX-License-Identifier: GPL-2.0
/* This CPU's counters outside a running schedule: who uses them, and whether they work. */
#include <linux/bitops.h>
#include <linux/errno.h>

#include "check.h"
#include "x86/msr_io.h"

/* Both vendors' code for retired instructions, in kernel mode. */
#define TEST_SELECTOR	(0xc0 | RAWPMU_SELECT_KERNEL | RAWPMU_SELECT_ENABLE)

/* The later fixed counters need not advance in so short a time. */
#define TESTABLE	GENMASK_ULL(RAWPMU_FIRST_FIXED + 2, 0)

/* Reference cycles come in bursts. */
#define TEST_READS	1000

/* The counters among @units that have one of these bits in their selector or fixed field. */
static u64 counters_with(const struct rawpmu_pmu *pmu, u64 units, u64 selector_bits, u64 fixed_bits)
{
	unsigned long present = units & rawpmu_pmu_counters(pmu);
	unsigned int counter;
	u64 found = 0;

	for_each_set_bit(counter, &present, BITS_PER_LONG) {
		if (counter < RAWPMU_FIRST_FIXED ?
		    rawpmu_rdmsr(rawpmu_pmu_selector_msr(pmu, counter)) & selector_bits :
		    rawpmu_rdmsr(pmu->fixed_control_msr) & rawpmu_fixed_field(counter, fixed_bits))
			found |= BIT_ULL(counter);
	}
	return found;
}

static u64 enabled_counters(const struct rawpmu_pmu *pmu, u64 units)
{
	return counters_with(pmu, units, RAWPMU_SELECT_ENABLE, RAWPMU_FIXED_MODES);
}

u64 rawpmu_arch_counters_interrupting(u64 counters)
{
	return counters_with(rawpmu_this_pmu(), counters, RAWPMU_SELECT_INTERRUPT,
			     RAWPMU_FIXED_INTERRUPT);
}

u8 rawpmu_extras_in_use(const struct rawpmu_pmu *pmu)
{
	unsigned long general = pmu->general;
	unsigned int counter;
	u8 extras = 0;

	for_each_set_bit(counter, &general, RAWPMU_FIRST_FIXED) {
		u64 selector = rawpmu_rdmsr(rawpmu_pmu_selector_msr(pmu, counter));

		if (selector & RAWPMU_SELECT_ENABLE)
			extras |= rawpmu_pmu_extras_read(pmu, selector & RAWPMU_SELECT_CODE);
	}
	return extras;
}

u64 rawpmu_arch_units_enabled(u64 units)
{
	const struct rawpmu_pmu *pmu = rawpmu_this_pmu();
	u64 extras = units & ~RAWPMU_UNITS_COUNTERS ? rawpmu_extras_in_use(pmu) : 0;

	return enabled_counters(pmu, units) | (units & extras << RAWPMU_FIRST_EXTRA);
}

static bool advances(const struct rawpmu_pmu *pmu, unsigned int counter)
{
	bool fixed = counter >= RAWPMU_FIRST_FIXED;
	u32 control_msr = fixed ? pmu->fixed_control_msr : rawpmu_pmu_selector_msr(pmu, counter);
	u32 counter_msr = rawpmu_pmu_counter_msr(pmu, counter);
	u64 before = rawpmu_rdmsr(control_msr), value = 0;
	u64 control = TEST_SELECTOR;
	unsigned int reads;

	if (fixed)
		control = (before & ~rawpmu_fixed_field(counter, RAWPMU_FIXED_FIELD)) |
			  rawpmu_fixed_field(counter, RAWPMU_FIXED_KERNEL);
	if (rawpmu_wrmsr_safe(counter_msr, 0) || rawpmu_wrmsr_safe(control_msr, control))
		return false;
	for (reads = 0; !value && reads < TEST_READS; reads++)
		value = rawpmu_rdmsr(counter_msr);
	rawpmu_wrmsr(control_msr, before);
	rawpmu_wrmsr(counter_msr, 0);
	return value;
}

u64 rawpmu_arch_counters_stuck(u64 units)
{
	const struct rawpmu_pmu *pmu = rawpmu_this_pmu();
	unsigned long tested = units & rawpmu_pmu_counters(pmu) & TESTABLE;
	u32 global_msr = pmu->global_control_msr;
	u64 global = 0, stuck = 0;
	unsigned int counter;

	if (global_msr) {
		global = rawpmu_rdmsr(global_msr);
		if (rawpmu_wrmsr_safe(global_msr, global | tested))
			return tested;
	}
	for_each_set_bit(counter, &tested, BITS_PER_LONG) {
		if (!advances(pmu, counter))
			stuck |= BIT_ULL(counter);
	}
	if (global_msr)
		rawpmu_wrmsr(global_msr, global);
	return stuck;
}

static int try_value(u32 msr, u64 value, struct rawpmu_mismatch *refused)
{
	u64 before;

	*refused = (struct rawpmu_mismatch){ .msr = msr, .ours = value };
	if (rawpmu_rdmsr_safe(msr, &before) || rawpmu_wrmsr_safe(msr, value))
		return -EIO;
	refused->found = rawpmu_rdmsr(msr);
	rawpmu_wrmsr(msr, before);
	return refused->found == value ? 0 : -EINVAL;
}

static int try_control(const struct rawpmu_pmu *pmu, const struct rawpmu_assignment *used,
		       struct rawpmu_mismatch *refused)
{
	u32 msr = pmu->fixed_control_msr;

	if (used->counter < RAWPMU_FIRST_FIXED)
		return try_value(rawpmu_pmu_selector_msr(pmu, used->counter),
				 used->control & ~RAWPMU_SELECT_ENABLE, refused);
	return try_value(msr, rawpmu_rdmsr(msr) |
			 rawpmu_fixed_field(used->counter, used->control & ~RAWPMU_FIXED_MODES),
			 refused);
}

int rawpmu_arch_counters_try(const struct rawpmu_schedule *schedule,
			     struct rawpmu_mismatch *refused)
{
	u64 busy = enabled_counters(schedule->pmu, schedule->units);
	unsigned int i;
	int err = 0;

	for (i = 0; !err && i < schedule->arch.nr; i++) {
		if (!(busy & BIT_ULL(schedule->arch.assignments[i].counter)))
			err = try_control(schedule->pmu, &schedule->arch.assignments[i], refused);
	}
	for (i = 0; !err && i < RAWPMU_NR_EXTRA_REGS; i++) {
		if (schedule->arch.extras & BIT(i))
			err = try_value(rawpmu_pmu_extra_msr(i), schedule->arch.extra[i], refused);
	}
	return err;
}

/* perf's AMD driver warns of an overflow on a counter that it has not used. */
void rawpmu_arch_counters_wipe(u64 units)
{
	const struct rawpmu_pmu *pmu = rawpmu_this_pmu();
	unsigned long idle = units & RAWPMU_UNITS_COUNTERS & ~enabled_counters(pmu, units);
	unsigned int counter;

	for_each_set_bit(counter, &idle, BITS_PER_LONG)
		rawpmu_wrmsr(rawpmu_pmu_counter_msr(pmu, counter), 0);
	if (pmu->nr_metrics && idle & BIT_ULL(RAWPMU_SLOTS_COUNTER))
		rawpmu_wrmsr(RAWPMU_MSR_METRICS, 0);
	if (pmu->global_clear_msr && idle)
		rawpmu_wrmsr_safe(pmu->global_clear_msr, idle);
}

void rawpmu_arch_counters_disable(u64 counters)
{
	const struct rawpmu_pmu *pmu = rawpmu_this_pmu();
	unsigned long each = counters;
	unsigned int counter;
	u64 fields = 0;

	for_each_set_bit(counter, &each, BITS_PER_LONG) {
		if (counter < RAWPMU_FIRST_FIXED)
			rawpmu_wrmsr_safe(rawpmu_pmu_selector_msr(pmu, counter), 0);
		else
			fields |= rawpmu_fixed_field(counter, RAWPMU_FIXED_FIELD);
	}
	if (fields)
		rawpmu_wrmsr_safe(pmu->fixed_control_msr,
				  rawpmu_rdmsr(pmu->fixed_control_msr) & ~fields);
	rawpmu_arch_counters_wipe(counters);
}
