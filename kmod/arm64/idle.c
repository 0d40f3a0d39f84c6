// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping the counters across an idle state that turns the core off. After one, perf resets
 * the PMU and sets up only its own event, which is the reservation's.
 */
#include <linux/cpu_pm.h>
#include <linux/notifier.h>
#include <linux/percpu.h>
#include <linux/rcupdate.h>

#include "idle.h"
#include "pmu.h"

struct saved_counters {
	bool wanted;
	bool valid;
	u64 enabled;
	u64 control;
	u64 cycle_filter;
	u64 cycles;
	u64 types[RAWPMU_NR_COUNTERS];
	u64 values[RAWPMU_NR_COUNTERS];
};

static DEFINE_PER_CPU(struct saved_counters, saved_counters);

static void save(struct saved_counters *saved, unsigned long counters)
{
	unsigned int counter;

	saved->enabled = read_sysreg(pmcntenset_el0) & counters;
	saved->control = read_sysreg(pmcr_el0);
	saved->cycle_filter = read_sysreg(pmccfiltr_el0);
	saved->cycles = read_sysreg(pmccntr_el0);
	for_each_set_bit(counter, &counters, RAWPMU_NR_COUNTERS) {
		saved->types[counter] = rawpmu_read_type(counter);
		saved->values[counter] = rawpmu_read_counter(counter);
	}
}

static void restore(const struct saved_counters *saved, unsigned long counters)
{
	unsigned int counter;

	write_sysreg(counters, pmcntenclr_el0);
	for_each_set_bit(counter, &counters, RAWPMU_NR_COUNTERS) {
		rawpmu_write_type(counter, saved->types[counter]);
		rawpmu_write_counter(counter, saved->values[counter]);
	}
	write_sysreg(saved->cycle_filter, pmccfiltr_el0);
	write_sysreg(saved->cycles, pmccntr_el0);
	isb();
	write_sysreg(saved->enabled, pmcntenset_el0);
	/* perf had cleared this bit before we saved it. */
	write_sysreg(saved->control | PMCR_ENABLE, pmcr_el0);
}

/* Interrupts are off. A CPU may have been asleep since before we watched. */
static int power_changed(struct notifier_block *block, unsigned long action, void *unused)
{
	struct saved_counters *saved = this_cpu_ptr(&saved_counters);
	const struct rawpmu_pmu *pmu = rawpmu_this_pmu();

	if (!saved->wanted)
		return NOTIFY_DONE;
	if (action == CPU_PM_ENTER)
		save(saved, pmu->counters);
	else if (action == CPU_PM_EXIT && saved->valid)
		restore(saved, pmu->counters);
	if (action == CPU_PM_ENTER || action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED)
		saved->valid = action == CPU_PM_ENTER;
	return NOTIFY_OK;
}

static struct notifier_block notifier = {
	.notifier_call = power_changed,
	/* After perf's. */
	.priority = -1,
};

void rawpmu_idle_keep_here(bool keep)
{
	__this_cpu_write(saved_counters.wanted, keep);
	__this_cpu_write(saved_counters.valid, false);
}

void rawpmu_idle_watch(void)
{
	cpu_pm_register_notifier(&notifier);
}

void rawpmu_idle_unwatch(void)
{
	cpu_pm_unregister_notifier(&notifier);
	/* Unregistering does not wait for the CPUs that are in the notifier. */
	synchronize_rcu_expedited();
}
