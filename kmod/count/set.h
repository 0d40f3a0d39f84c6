/* SPDX-License-Identifier: GPL-2.0 */
/* A set: the events that a context counts at one time, and their totals. */
#ifndef RAWPMU_COUNT_SET_H
#define RAWPMU_COUNT_SET_H

#include <linux/percpu.h>

#include "arch.h"

/* Masks of free-running counters have bit N for enum rawpmu_free_running N. */
#define RAWPMU_NR_FREE		(RAWPMU_FREE_ENERGY_CORE + 1)
#define RAWPMU_FREE_ENERGY	GENMASK(RAWPMU_FREE_ENERGY_CORE, RAWPMU_FREE_ENERGY_PKG)

/**
 * struct rawpmu_totals - what a set has counted on one CPU
 * @time_ns: spent counting
 * @disturbed: as in struct rawpmu_counts
 * @values: of all threads that ran here
 * @reading_ns: for each register of energy, the time for which this CPU read it
 * @unread_ns: likewise, the time for which no CPU did
 */
struct rawpmu_totals {
	u64 time_ns;
	u32 disturbed;
	u64 values[RAWPMU_MAX_COUNTS];
	u64 reading_ns[RAWPMU_NR_FREE];
	u64 unread_ns[RAWPMU_NR_FREE];
};

/**
 * struct rawpmu_set - fixed once a context has it, except for @totals
 * @nr_counts: how many totals it keeps
 * @kernel: some event counts in kernel mode
 * @some_cores: some count does not run on every kind of core
 * @scheduled: bit N if count N needs a counter
 * @free: its free-running counters
 * @free_counts: for each of those, bit N if count N is that one
 * @totals: only its own CPU changes each, under its struct rawpmu_cpu_counts's seq
 * @schedules: by kind of core
 */
struct rawpmu_set {
	unsigned int nr_counts;
	bool kernel;
	bool some_cores;
	u32 scheduled;
	unsigned long free;
	u32 free_counts[RAWPMU_NR_FREE];
	struct rawpmu_totals __percpu *totals;
	struct rawpmu_schedule schedules[RAWPMU_MAX_CORE_KINDS];
};

/*
 * Checks @counters for a context with RAWPMU_COUNT_* @flags, and makes a set that has no
 * schedule yet, or an ERR_PTR(). It moves those that need a counter to the front of
 * @counters, and describes them in @events.
 */
struct rawpmu_set *rawpmu_set_create(struct rawpmu_request *req, u32 flags,
				     struct rawpmu_counter *counters, unsigned int nr_counters,
				     struct rawpmu_events *events);

/* Never sleeps, and accepts NULL. */
void rawpmu_set_free(struct rawpmu_set *set);

/* Whether this requester may see what @set counts. */
static inline int rawpmu_set_permitted(struct rawpmu_request *req, const struct rawpmu_set *set)
{
	return rawpmu_may_count(req) ?: set->kernel ? rawpmu_require_kernel_data(req) : 0;
}

/* NULL if @cpu has no counters, or is of a kind that was unknown when @set was made. */
static inline const struct rawpmu_schedule *rawpmu_schedule_of(const struct rawpmu_set *set,
							       unsigned int cpu)
{
	int kind = rawpmu_arch_core_kind(cpu);

	return kind >= 0 && set->schedules[kind].pmu ? &set->schedules[kind] : NULL;
}

/* The counts that grow under @schedule, which may be NULL. Higher bits are set too. */
static inline u32 rawpmu_set_growing(const struct rawpmu_set *set,
				     const struct rawpmu_schedule *schedule)
{
	return ~set->scheduled | (schedule ? schedule->counts : 0);
}

#endif
