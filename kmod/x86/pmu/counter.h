/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running a plan on this CPU, with interrupts off. Only the plan's own bits of
 * the shared controls change, so several plans can run side by side.
 */
#ifndef RAWPMU_X86_COUNTER_H
#define RAWPMU_X86_COUNTER_H

#include <linux/topology.h>

#include "schedule.h"

/* A register that did not hold our value. */
struct rawpmu_mismatch {
	u32 msr;		/* 0 if none did */
	u64 ours;
	u64 found;
};

/**
 * struct rawpmu_running - a plan between its start and its stop
 * @plan: that plan
 * @held: the counters that we programmed
 * @spoiled: those whose values mean nothing any more
 * @mismatch: the latest cause of that
 * @global_before: the global control as we found it
 * @fixed_before: the fixed control, likewise
 * @extra_before: the extra registers, likewise
 * @counters: for each assignment its selector, likewise, and its latest value
 */
struct rawpmu_running {
	const struct rawpmu_plan *plan;
	u64 held;
	u64 spoiled;
	struct rawpmu_mismatch mismatch;
	u64 global_before;
	u64 fixed_before;
	u64 extra_before[RAWPMU_NR_EXTRA_REGS];
	struct {
		u64 selector_before;
		u64 value;
	} counters[RAWPMU_FIRST_FIXED + RAWPMU_NR_FIXED];
};

/*
 * Counts on from @totals. A counter that someone else has enabled is left alone,
 * and so is the extra register that it reads.
 */
void rawpmu_counters_start(struct rawpmu_running *running, const struct rawpmu_plan *plan,
			   const u64 *totals);

/*
 * Both add what was counted since the last call to @totals and, unless it is
 * NULL, to @more_totals. They return the counts that are spoiled. Stopping puts
 * back each register that still holds our value.
 */
u32 rawpmu_counters_collect(struct rawpmu_running *running, u64 *totals, u64 *more_totals);
u32 rawpmu_counters_stop(struct rawpmu_running *running, u64 *totals, u64 *more_totals);

/*
 * Whether an event of @plan would now go wrong on @cpu: lose some of its count,
 * and add some to the counter of the same number on the core's other thread.
 */
static inline bool rawpmu_plan_leaks(const struct rawpmu_plan *plan, unsigned int cpu)
{
	return unlikely(plan->leaking) && cpumask_weight(topology_sibling_cpumask(cpu)) > 1;
}

/* counter_check.c. Those of @counters that are enabled. */
u64 rawpmu_counters_enabled(const struct rawpmu_pmu *pmu, u64 counters);

/* Bit N if an enabled counter reads extra register N. */
u8 rawpmu_extras_in_use(const struct rawpmu_pmu *pmu);

/* Those of the idle @counters that do not advance when they should. */
u64 rawpmu_counters_stuck(const struct rawpmu_pmu *pmu, u64 counters);

/*
 * Tries the values of @plan in its idle registers, and undoes that. Returns 0,
 * -EIO for a fault or -EINVAL for a value that did not stay, with *@refused set.
 */
int rawpmu_counters_try(const struct rawpmu_plan *plan, struct rawpmu_mismatch *refused);

/* Leaves no count and no overflow in the idle ones of @counters. */
void rawpmu_counters_wipe(const struct rawpmu_pmu *pmu, u64 counters);

/*
 * rdpmc.c. Lets the current task use RDPMC in user mode, or ends that. Ending it
 * from an interrupt can leave a notifier behind, which a task's call removes.
 */
void rawpmu_rdpmc_allow(void);
void rawpmu_rdpmc_forbid(void);

#endif
