// SPDX-License-Identifier: GPL-2.0
/* Finding out, before counting, what this CPU's counters will really do. */
#include <linux/bitops.h>
#include <linux/errno.h>

#include "counter.h"
#include "x86/msr_io.h"

/* Both vendors' code for retired instructions, in kernel mode. */
#define TEST_SELECTOR	(0xc0 | RAWPMU_SELECT_KERNEL | RAWPMU_SELECT_ENABLE)

/* The later fixed counters need not advance in so short a time. */
#define TESTABLE	GENMASK_ULL(RAWPMU_FIRST_FIXED + 2, 0)

/* Reference cycles come in bursts. */
#define TEST_READS	1000

u64 rawpmu_counters_enabled(const struct rawpmu_pmu *pmu, u64 counters)
{
	unsigned long present = counters & rawpmu_pmu_counters(pmu);
	unsigned int counter;
	u64 enabled = 0;

	for_each_set_bit(counter, &present, BITS_PER_LONG) {
		if (counter < RAWPMU_FIRST_FIXED ?
		    rawpmu_rdmsr(rawpmu_pmu_selector_msr(pmu, counter)) & RAWPMU_SELECT_ENABLE :
		    rawpmu_rdmsr(pmu->fixed_control_msr) &
		    rawpmu_fixed_field(counter, RAWPMU_FIXED_MODES))
			enabled |= BIT_ULL(counter);
	}
	return enabled;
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

u64 rawpmu_counters_stuck(const struct rawpmu_pmu *pmu, u64 counters)
{
	unsigned long tested = counters & rawpmu_pmu_counters(pmu) & TESTABLE;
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

int rawpmu_counters_try(const struct rawpmu_plan *plan, struct rawpmu_mismatch *refused)
{
	u64 busy = rawpmu_counters_enabled(plan->pmu, plan->counters);
	unsigned int i;
	int err = 0;

	for (i = 0; !err && i < plan->nr; i++) {
		if (!(busy & BIT_ULL(plan->assignments[i].counter)))
			err = try_control(plan->pmu, &plan->assignments[i], refused);
	}
	for (i = 0; !err && i < RAWPMU_NR_EXTRA_REGS; i++) {
		if (plan->extras & BIT(i))
			err = try_value(rawpmu_pmu_extra_msr(i), plan->extra[i], refused);
	}
	return err;
}

/* perf's AMD driver warns of an overflow on a counter that it has not used. */
void rawpmu_counters_wipe(const struct rawpmu_pmu *pmu, u64 counters)
{
	unsigned long idle = counters & ~rawpmu_counters_enabled(pmu, counters);
	unsigned int counter;

	for_each_set_bit(counter, &idle, BITS_PER_LONG)
		rawpmu_wrmsr(rawpmu_pmu_counter_msr(pmu, counter), 0);
	if (pmu->global_clear_msr && idle)
		rawpmu_wrmsr_safe(pmu->global_clear_msr, idle);
}
