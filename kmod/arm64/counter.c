// SPDX-License-Identifier: GPL-2.0
/*
 * Starting, reading and stopping counters. The reservation has enabled the PMU as a whole.
 * Only the low 32 bits of a counter are used, since older cores have no more.
 */
#include <asm/virt.h>

#include "pmu.h"

#define EVENT_SOFTWARE_INCREMENT	0x00

/*
 * With kernel.perf_user_access, perf zeroes every counter that is not its own. So ours run
 * in the upper half of their range, and start over long before they could wrap.
 */
#define FIRST_VALUE			BIT(31)
#define LAST_VALUE			(FIRST_VALUE + BIT(28))

#define for_each_counter(counter, set)	for_each_set_bit(counter, &(set), RAWPMU_NR_COUNTERS)

static void invalidate(struct rawpmu_arch_running *running, unsigned long counters, u32 address,
		       u64 ours, u64 found)
{
	if (!(counters & ~running->invalid))
		return;
	running->invalid |= counters;
	running->changed = (struct rawpmu_mismatch){ address, ours, found };
}

/* The barriers keep the switch between the accesses before it and those after. */
static void enable(unsigned long counters)
{
	isb();
	write_sysreg(counters, pmcntenset_el0);
	isb();
}

static void disable(unsigned long counters)
{
	write_sysreg(counters, pmcntenclr_el0);
	isb();
}

void rawpmu_arch_counters_start(struct rawpmu_arch_running *running,
				const struct rawpmu_schedule *schedule, const u64 *totals)
{
	u64 enabled = read_sysreg(pmcntenset_el0);
	unsigned int counter;

	running->schedule = schedule;
	running->programmed = schedule->units & ~enabled;
	running->invalid = 0;
	invalidate(running, schedule->units & enabled, ARM_PMCNTENSET, 0, enabled);
	for_each_counter(counter, running->programmed) {
		running->counters[counter].type_before = rawpmu_read_type(counter);
		running->counters[counter].value = FIRST_VALUE;
		rawpmu_write_counter(counter, FIRST_VALUE);
		rawpmu_write_type(counter, schedule->arch.types[counter]);
	}
	enable(running->programmed);
}

/* A counter that someone else has programmed is theirs from then on. */
static void check_controls(struct rawpmu_arch_running *running)
{
	u64 control = read_sysreg(pmcr_el0), enabled = read_sysreg(pmcntenset_el0);
	unsigned int counter;

	if (!(control & PMCR_ENABLE))
		invalidate(running, running->programmed, ARM_PMCR, control | PMCR_ENABLE, control);
	invalidate(running, running->programmed & ~enabled, ARM_PMCNTENSET,
		   enabled | running->programmed, enabled);
	for_each_counter(counter, running->programmed) {
		u64 ours = running->schedule->arch.types[counter], found = rawpmu_read_type(counter);

		if (found == ours)
			continue;
		invalidate(running, BIT(counter), ARM_PMEVTYPER0 + counter, ours, found);
		running->programmed &= ~BIT(counter);
	}
}

static u32 add_up(struct rawpmu_arch_running *running, u64 *totals, u64 *more_totals)
{
	unsigned long used = running->schedule->units;
	unsigned int counter;
	u32 invalid = 0;

	for_each_counter(counter, used) {
		unsigned int count = running->schedule->arch.counts[counter];
		u32 before = running->counters[counter].value, now = rawpmu_read_counter(counter);
		u32 delta = now - before;

		if (now < before)
			invalidate(running, BIT(counter), ARM_PMEVCNTR0 + counter, before, now);
		if (running->invalid & BIT(counter)) {
			invalid |= BIT(count);
			continue;
		}
		/* This loses only the events of these few instructions. */
		if (now > LAST_VALUE) {
			now = FIRST_VALUE;
			rawpmu_write_counter(counter, now);
		}
		running->counters[counter].value = now;
		totals[count] += delta;
		if (more_totals)
			more_totals[count] += delta;
	}
	return invalid;
}

u32 rawpmu_arch_counters_collect(struct rawpmu_arch_running *running, u64 *totals, u64 *more_totals)
{
	check_controls(running);
	return add_up(running, totals, more_totals);
}

u32 rawpmu_arch_counters_stop(struct rawpmu_arch_running *running, u64 *totals, u64 *more_totals)
{
	unsigned int counter;

	check_controls(running);
	disable(running->programmed);
	for_each_counter(counter, running->programmed)
		rawpmu_write_type(counter, running->counters[counter].type_before);
	return add_up(running, totals, more_totals);
}

struct rawpmu_mismatch rawpmu_arch_counters_mismatch(const struct rawpmu_arch_running *running)
{
	return running->changed;
}

u64 rawpmu_arch_units_enabled(u64 units)
{
	return units & RAWPMU_UNITS_COUNTERS & read_sysreg(pmcntenset_el0);
}

u64 rawpmu_arch_counters_interrupting(u64 counters)
{
	return counters & read_sysreg(pmintenset_el1);
}

static bool advances(unsigned int counter)
{
	u64 type = rawpmu_read_type(counter), before = rawpmu_read_counter(counter), after;

	rawpmu_write_type(counter, EVENT_SOFTWARE_INCREMENT | (is_kernel_in_hyp_mode() ? TYPE_EL2 : 0));
	enable(BIT(counter));
	write_sysreg(BIT(counter), pmswinc_el0);
	isb();
	after = rawpmu_read_counter(counter);
	disable(BIT(counter));
	rawpmu_write_type(counter, type);
	rawpmu_write_counter(counter, before);
	return after != before;
}

u64 rawpmu_arch_counters_stuck(u64 units)
{
	unsigned long tested = units & rawpmu_this_pmu()->counters;
	unsigned int counter;
	u64 stuck = 0;

	for_each_counter(counter, tested) {
		if (!advances(counter))
			stuck |= BIT_ULL(counter);
	}
	return stuck;
}

void rawpmu_arch_counters_wipe(u64 units)
{
	unsigned long idle = units & rawpmu_this_pmu()->counters & ~read_sysreg(pmcntenset_el0);
	unsigned int counter;

	for_each_counter(counter, idle)
		rawpmu_write_counter(counter, 0);
	write_sysreg(idle, pmovsclr_el0);
}

void rawpmu_arch_counters_disable(u64 counters)
{
	disable(counters);
	write_sysreg(counters, pmintenclr_el1);
	rawpmu_arch_counters_wipe(counters);
}
