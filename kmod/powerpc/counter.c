// SPDX-License-Identifier: GPL-2.0
/* Starting, reading and stopping the counters. They raise no alert, and simply wrap. */
#include "controls.h"
#include "pmu.h"

/* Reads for which the cycles may stand still in a counter that works. */
#define TEST_READS	1000

/* A register's number is part of the instruction. */
static u32 read_pmc(unsigned int pmc)
{
	switch (pmc) {
	case 0: return mfspr(SPRN_PMC1);
	case 1: return mfspr(SPRN_PMC2);
	case 2: return mfspr(SPRN_PMC3);
	case 3: return mfspr(SPRN_PMC4);
	case 4: return mfspr(SPRN_PMC5);
	default: return mfspr(SPRN_PMC6);
	}
}

/* perf expects zero in the counters that it does not use, and user mode can read them. */
static void zero_pmcs(unsigned long pmcs)
{
	if (pmcs & BIT(0))
		mtspr(SPRN_PMC1, 0);
	if (pmcs & BIT(1))
		mtspr(SPRN_PMC2, 0);
	if (pmcs & BIT(2))
		mtspr(SPRN_PMC3, 0);
	if (pmcs & BIT(3))
		mtspr(SPRN_PMC4, 0);
	/* These two only run together. */
	if (pmcs & RAWPMU_PMCS_FIXED) {
		mtspr(SPRN_PMC5, 0);
		mtspr(SPRN_PMC6, 0);
	}
}

static void read_selectors(u64 *selectors)
{
	selectors[RAWPMU_MMCR1] = mfspr(SPRN_MMCR1);
	selectors[RAWPMU_MMCR2] = mfspr(SPRN_MMCR2);
	selectors[RAWPMU_MMCR3] = mfspr(SPRN_MMCR3);
}

static void write_selectors(const u64 *selectors)
{
	mtspr(SPRN_MMCR1, selectors[RAWPMU_MMCR1]);
	mtspr(SPRN_MMCR2, selectors[RAWPMU_MMCR2]);
	mtspr(SPRN_MMCR3, selectors[RAWPMU_MMCR3]);
}

static void invalidate(struct rawpmu_arch_running *running, struct rawpmu_mismatch changed)
{
	if (!running->invalid)
		running->changed = changed;
	running->invalid = true;
}

void rawpmu_arch_counters_start(struct rawpmu_arch_running *running,
				const struct rawpmu_schedule *schedule, const u64 *totals)
{
	const struct rawpmu_arch_schedule *arch = &schedule->arch;
	/* C56RUN makes PMC5 and PMC6 count in an idle thread too, as the others do. */
	const struct rawpmu_controls counting = {
		MMCR0_FC | (arch->pmcs & RAWPMU_PMCS_FIXED ? MMCR0_C56RUN : MMCR0_FC56),
		arch->mmcra,
	};
	unsigned int pmc;

	running->schedule = schedule;
	running->invalid = false;
	running->started = rawpmu_controls_begin();
	if (!running->started) {
		invalidate(running, rawpmu_controls_mismatch());
		return;
	}
	read_selectors(running->before);
	write_selectors(arch->selectors);
	for_each_set_bit(pmc, &arch->pmcs, RAWPMU_NR_PMCS)
		running->values[pmc] = read_pmc(pmc);
	rawpmu_controls_take(RAWPMU_FOR_COUNTERS, counting);
}

/* Returns whether we hold the controls. Root can also write MMCR1 through sysfs. */
static bool check_registers(struct rawpmu_arch_running *running)
{
	u64 ours = running->schedule->arch.selectors[RAWPMU_MMCR1], found;

	if (!running->started || !rawpmu_controls_held(RAWPMU_FOR_COUNTERS)) {
		invalidate(running, rawpmu_controls_mismatch());
		return false;
	}
	found = mfspr(SPRN_MMCR1);
	if (found != ours)
		invalidate(running, (struct rawpmu_mismatch){ SPRN_MMCR1, ours, found });
	return true;
}

static u32 add_up(struct rawpmu_arch_running *running, u64 *totals, u64 *more_totals)
{
	const struct rawpmu_arch_schedule *arch = &running->schedule->arch;
	unsigned int pmc;

	if (running->invalid)
		return running->schedule->counts;
	for_each_set_bit(pmc, &arch->pmcs, RAWPMU_NR_PMCS) {
		u32 delta = read_pmc(pmc) - running->values[pmc];

		running->values[pmc] += delta;
		totals[arch->counts[pmc]] += delta;
		if (more_totals)
			more_totals[arch->counts[pmc]] += delta;
	}
	return 0;
}

u32 rawpmu_arch_counters_collect(struct rawpmu_arch_running *running, u64 *totals, u64 *more_totals)
{
	check_registers(running);
	return add_up(running, totals, more_totals);
}

u32 rawpmu_arch_counters_stop(struct rawpmu_arch_running *running, u64 *totals, u64 *more_totals)
{
	const struct rawpmu_arch_schedule *arch = &running->schedule->arch;
	u32 invalid;

	if (check_registers(running))
		rawpmu_controls_give_back(RAWPMU_FOR_COUNTERS);
	invalid = add_up(running, totals, more_totals);

	/* While perf has no event on the CPU, it keeps nothing in these registers. */
	if (running->started && (!invalid || !rawpmu_controls_busy())) {
		write_selectors(running->before);
		zero_pmcs(arch->pmcs);
		rawpmu_controls_end();
	}
	return invalid;
}

struct rawpmu_mismatch rawpmu_arch_counters_mismatch(const struct rawpmu_arch_running *running)
{
	return running->changed;
}

u64 rawpmu_arch_units_enabled(u64 units)
{
	return rawpmu_controls_busy() ? units & RAWPMU_UNITS_COUNTERS : 0;
}

u64 rawpmu_arch_counters_stuck(u64 units)
{
	static const struct rawpmu_schedule cycles = { .arch.pmcs = BIT(RAWPMU_PMC_CYCLES) };
	struct rawpmu_arch_running running = {};
	unsigned int reads;
	u64 total = 0;

	if (!(units & RAWPMU_UNITS_COUNTERS))
		return 0;
	rawpmu_arch_counters_start(&running, &cycles, &total);
	for (reads = 0; !total && reads < TEST_READS; reads++)
		rawpmu_arch_counters_collect(&running, &total, NULL);
	rawpmu_arch_counters_stop(&running, &total, NULL);
	return total ? 0 : RAWPMU_UNITS_COUNTERS;
}

u64 rawpmu_arch_counters_interrupting(u64 counters)
{
	return mfspr(SPRN_MMCR0) & MMCR0_SET_BY_PERF ? counters : 0;
}

void rawpmu_arch_counters_disable(u64 counters)
{
	if (!counters)
		return;
	mtspr(SPRN_MMCR0, mfspr(SPRN_MMCR0) | MMCR0_FC);
	zero_pmcs(RAWPMU_PMCS_GENERAL | RAWPMU_PMCS_FIXED);
}

/* Each stop has done so. */
void rawpmu_arch_counters_wipe(u64 units)
{
}
