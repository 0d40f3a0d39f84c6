/* SPDX-License-Identifier: GPL-2.0 */
/* What a context counts. */
#ifndef RAWPMU_COUNT_COUNT_H
#define RAWPMU_COUNT_COUNT_H

#include <linux/percpu.h>
#include <linux/refcount.h>
#include <linux/seqlock.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "arch.h"
#include "claim/reg_lock.h"

/**
 * struct rawpmu_count - a context's counters
 * @ref: one for the context, and one for each read under way
 * @node: among all of them; changes under rawpmu_control_lock and cpus_read_lock()
 * @ctx: the owner
 * @flags: RAWPMU_COUNT_*
 * @nr_counts: how many totals it keeps
 * @kernel: some event counts in kernel mode
 * @some_cores: some count does not run on every kind of core
 * @cpus: where it may count
 * @reg_lock: on its registers
 * @cpu_counts: what it has counted on each CPU
 * @schedules: by kind of core
 *
 * Only @cpu_counts changes once it is set up.
 */
struct rawpmu_count {
	refcount_t ref;
	struct list_head node;
	struct rawpmu_context *ctx;
	u32 flags;
	unsigned int nr_counts;
	bool kernel;
	bool some_cores;
	cpumask_var_t cpus;
	struct rawpmu_reg_lock reg_lock;
	struct rawpmu_cpu_counts __percpu *cpu_counts;
	struct rawpmu_schedule schedules[RAWPMU_MAX_CORE_KINDS];
};

/**
 * struct rawpmu_cpu_counts - one context's counts on one CPU
 * @node: in one of the CPU's lists, while it is counting
 * @count: whose it is, likewise
 * @thread: the thread being counted, or NULL
 * @kind: the CPU's kind of core, or RAWPMU_MAX_CORE_KINDS if no counter was started
 * @since_ns: when @time_ns was last brought up to date
 * @seq: lets other CPUs read the next three as of one instant
 * @time_ns: spent counting
 * @disturbed: as in struct rawpmu_counts
 * @totals: of all threads that ran here
 * @running: the hardware's state
 *
 * Only its own CPU changes it, with interrupts off.
 */
struct rawpmu_cpu_counts {
	struct hlist_node node;
	struct rawpmu_count *count;
	struct rawpmu_counted *thread;
	unsigned int kind;
	u64 since_ns;
	seqcount_t seq;
	u64 time_ns;
	u32 disturbed;
	u64 totals[RAWPMU_MAX_COUNTS];
	struct rawpmu_arch_running running;
};

/**
 * struct rawpmu_counted - counting's part of a struct rawpmu_thread, and owned like it
 * @count: its context's
 * @running: this CPU is counting it
 * @rdpmc: it may read the counters itself
 * @newly_disturbed: @disturbed applies to the time since its previous record
 * @disturbed: as in struct rawpmu_counts
 * @time_ns: spent running on each kind of core; the last is for time without counters
 * @reported_ns: the same as of its previous record, if the context has @some_cores
 * @totals: one for each count, and then the same as of its previous record
 */
struct rawpmu_counted {
	struct rawpmu_count *count;
	bool running;
	bool rdpmc;
	bool newly_disturbed;
	u32 disturbed;
	u64 time_ns[RAWPMU_MAX_CORE_KINDS + 1];
	u64 reported_ns[RAWPMU_MAX_CORE_KINDS];
	u64 totals[];
};

/* Whether this requester may see what @count counts. */
static inline int rawpmu_count_permitted(struct rawpmu_request *req,
					 const struct rawpmu_count *count)
{
	return rawpmu_may_count(req) ?: count->kernel ? rawpmu_require_kernel_data(req) : 0;
}

/* NULL if @cpu has no counters, or is of a kind that was unknown when @count was set up. */
static inline const struct rawpmu_schedule *rawpmu_schedule_of(const struct rawpmu_count *count,
							       unsigned int cpu)
{
	int kind = rawpmu_arch_core_kind(cpu);

	return kind >= 0 && count->schedules[kind].pmu ? &count->schedules[kind] : NULL;
}

/* Whether @schedule has an event that miscounts on @cpu, because its SMT sibling is online. */
static inline bool rawpmu_smt_miscounts(const struct rawpmu_schedule *schedule, unsigned int cpu)
{
	return unlikely(schedule->smt_event) && cpumask_weight(topology_sibling_cpumask(cpu)) > 1;
}

/* Never sleeps, and accepts NULL. */
static inline void rawpmu_count_put(struct rawpmu_count *count)
{
	if (!count || !refcount_dec_and_test(&count->ref))
		return;
	free_cpumask_var(count->cpus);
	free_percpu(count->cpu_counts);
	kfree(count);
}

#endif
