// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping perf off the counters. The kernel has no reservation for them, so each CPU gets
 * a pinned, exclusive perf event of ours, behind which all others wait. It takes the cycle
 * counter, counts in no mode, and leaves every event counter free.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/perf_event.h>
#include <linux/smp.h>

#include "idle.h"
#include "pmu.h"

/**
 * struct cpu_reservation - one CPU's
 * @taken: the rest is in use
 * @event: NULL if perf has no driver for this PMU
 * @control: PMCR_EL0 as we found it
 * @filter: PMCCFILTR_EL0, likewise
 * @cycles: PMCCNTR_EL0, likewise
 * @was_in_use: perf was counting
 */
struct cpu_reservation {
	bool taken;
	struct perf_event *event;
	u64 control;
	u64 filter;
	u64 cycles;
	bool was_in_use;
};

/* These change under the CPU hotplug lock, and outside its callbacks under rawpmu_control_lock. */
static DEFINE_PER_CPU(struct cpu_reservation, reservations);
static bool reserved;

static enum cpuhp_state hotplug_state;

bool rawpmu_arch_perf_pmu_is_ours(const struct pmu *pmu)
{
	return pmu->task_ctx_nr == perf_hw_context;
}

/*
 * If it has a driver. All of its events raise interrupts. Without VHE, those of a KVM guest
 * are enabled only inside that guest.
 */
static bool perf_is_counting(void)
{
	return read_sysreg(pmintenset_el1);
}

static void save_here(void *arg)
{
	struct cpu_reservation *here = arg;

	here->control = read_sysreg(pmcr_el0);
	here->filter = read_sysreg(pmccfiltr_el0);
	here->cycles = read_sysreg(pmccntr_el0);
	here->was_in_use = perf_is_counting();
}

static void enable_here(void *unused)
{
	write_sysreg(read_sysreg(pmcr_el0) | PMCR_ENABLE, pmcr_el0);
	rawpmu_idle_keep_here(true);
}

static void restore_here(void *arg)
{
	const struct cpu_reservation *here = arg;

	rawpmu_idle_keep_here(false);
	/* The events that were waiting are running by now. */
	if (here->event && perf_is_counting())
		return;
	write_sysreg(here->filter, pmccfiltr_el0);
	write_sysreg(here->cycles, pmccntr_el0);
	write_sysreg(here->control, pmcr_el0);
}

static int release_cpu(unsigned int cpu)
{
	struct cpu_reservation *there = per_cpu_ptr(&reservations, cpu);

	if (!there->taken)
		return 0;
	if (there->event)
		perf_event_release_kernel(there->event);
	smp_call_function_single(cpu, restore_here, there, true);
	there->taken = false;
	return 0;
}

/* False if the kernel has an event there, as for the NMI watchdog or a KVM guest. */
static bool reserve_cpu(unsigned int cpu)
{
	struct cpu_reservation *there = per_cpu_ptr(&reservations, cpu);
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
		.pinned = 1,
		.exclusive = 1,
		.exclude_user = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	struct perf_event *event;

	if (!rawpmu_pmu_of(cpu))
		return true;
	smp_call_function_single(cpu, save_here, there, true);
	event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(event) && PTR_ERR(event) != -ENOENT)
		return false;
	there->event = IS_ERR(event) ? NULL : event;
	/* Once enabled, ours would push a task's events off the PMU. */
	if (there->event && there->was_in_use) {
		perf_event_release_kernel(event);
		return false;
	}
	there->taken = true;
	if (there->event)
		perf_event_enable(event);
	if (there->event && READ_ONCE(event->state) != PERF_EVENT_STATE_ACTIVE) {
		release_cpu(cpu);
		return false;
	}
	smp_call_function_single(cpu, enable_here, NULL, true);
	return true;
}

void rawpmu_arch_release_pmu(void)
{
	unsigned int cpu;

	rawpmu_idle_unwatch();
	cpus_read_lock();
	reserved = false;
	for_each_online_cpu(cpu)
		release_cpu(cpu);
	cpus_read_unlock();
}

bool rawpmu_arch_reserve_pmu(void)
{
	unsigned int cpu;
	bool all = true;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		all = all && reserve_cpu(cpu);
	reserved = true;
	cpus_read_unlock();

	rawpmu_idle_watch();
	if (!all)
		rawpmu_arch_release_pmu();
	return all;
}

/* If a new CPU cannot be reserved, its counts show that they are disturbed. */
static int cpu_came_online(unsigned int cpu)
{
	rawpmu_pmu_examine();
	if (reserved)
		reserve_cpu(cpu);
	return 0;
}

int __init rawpmu_arch_counters_init(void)
{
	int state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "rawpmu/pmu:online", cpu_came_online,
				      release_cpu);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void rawpmu_arch_counters_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}
