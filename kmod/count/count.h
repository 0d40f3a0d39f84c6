/* SPDX-License-Identifier: GPL-2.0 */
/* What a context counts. */
#ifndef RAWPMU_COUNT_COUNT_H
#define RAWPMU_COUNT_COUNT_H

#include <linux/percpu.h>
#include <linux/refcount.h>
#include <linux/seqlock.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "claim/reg_lock.h"
#include "set.h"

struct cgroup;

/**
 * struct rawpmu_count - a context's counters
 * @ref: one for the context, and one for each read under way
 * @node: among all of them; changes under rawpmu_control_lock and cpus_read_lock()
 * @ctx: the owner
 * @flags: RAWPMU_COUNT_*
 * @cpus: where it may count
 * @cpus_named: the request listed them
 * @pinned_kind: with RAWPMU_COUNT_PINNED, the only kind of core that has schedules
 * @cgroup: NULL, or whose tasks it counts. It is valid until the count is closed.
 * @cpu_counts: its state on each CPU
 * @reg_lock: on the registers of all its sets
 * @units: those that the sets need to themselves, by kind of core
 * @controls: those in which they change only their own bits
 * @smt_event: some set has an event that adds to the counters of an SMT sibling
 * @free: the free-running counters of all its sets
 * @selected: the set that counts. It changes with no lock.
 * @nr_sets: how many of @sets are in use. It only grows, and is read with no lock.
 * @sets: in the order in which they were added
 *
 * Adding a set takes the same locks as @node, and ends at the first attach.
 */
struct rawpmu_count {
	refcount_t ref;
	struct list_head node;
	struct rawpmu_context *ctx;
	u32 flags;
	cpumask_var_t cpus;
	bool cpus_named;
	int pinned_kind;
	struct cgroup *cgroup;
	struct rawpmu_cpu_counts __percpu *cpu_counts;
	struct rawpmu_reg_lock reg_lock;
	u64 units[RAWPMU_MAX_CORE_KINDS];
	u64 controls;
	bool smt_event;
	unsigned long free;
	struct rawpmu_set *selected;
	unsigned int nr_sets;
	struct rawpmu_set *sets[RAWPMU_MAX_SETS];
};

/**
 * struct rawpmu_free_state - one context's free-running counters on one CPU
 * @found: those that the CPU has; none while it is offline. Other CPUs read this, and
 *	the CPU hotplug lock keeps that apart from changes.
 * @reading: the registers of energy that it reads for all the CPUs that share them
 * @unread: those that none of them can read
 * @valid: those that have a reading in @last
 * @registers: where those in @found are
 * @last: their latest readings
 */
struct rawpmu_free_state {
	unsigned long found;
	unsigned long reading;
	unsigned long unread;
	unsigned long valid;
	struct rawpmu_free_register registers[RAWPMU_NR_FREE];
	u64 last[RAWPMU_NR_FREE];
};

/**
 * struct rawpmu_cpu_counts - one context's counting on one CPU
 * @node: in one of the CPU's lists, while it counts or waits for its cgroup
 * @count: whose it is, likewise
 * @thread: the thread being counted, or NULL
 * @outside: the CPU runs a task that is not in the count's cgroup
 * @set: the one that is running, or NULL
 * @kind: the CPU's kind of core, or RAWPMU_MAX_CORE_KINDS if no counter was started
 * @since_ns: when the set's time was last brought up to date
 * @seq: lets other CPUs read a set's totals as of one instant
 * @running: the counters' state
 * @free: that of the free-running ones
 *
 * Only its own CPU changes it, with interrupts off.
 */
struct rawpmu_cpu_counts {
	struct hlist_node node;
	struct rawpmu_count *count;
	struct rawpmu_counted *thread;
	bool outside;
	const struct rawpmu_set *set;
	unsigned int kind;
	u64 since_ns;
	seqcount_t seq;
	struct rawpmu_arch_running running;
	struct rawpmu_free_state free;
};

/**
 * struct rawpmu_counted - counting's part of a struct rawpmu_thread, and owned like it
 * @count: its context's
 * @running: this CPU is counting it
 * @rdpmc: it may read the counters itself
 * @newly_disturbed: @disturbed applies to the time since its previous record
 * @disturbed: as in struct rawpmu_counts
 * @time_ns: spent running on each kind of core; the last is for time without counters
 * @reported_ns: the same as of its previous record, if the set has @some_cores
 * @totals: one for each count, and then the same as of its previous record
 *
 * It has the counts and times of set 0 alone.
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

/* Whether @schedule has an event that miscounts on @cpu, because its SMT sibling is online. */
static inline bool rawpmu_smt_miscounts(const struct rawpmu_schedule *schedule, unsigned int cpu)
{
	return unlikely(schedule->smt_event) && cpumask_weight(topology_sibling_cpumask(cpu)) > 1;
}

/* Takes a reference to what @ctx counts, outside the control worker. NULL if there is none. */
static inline struct rawpmu_count *rawpmu_count_get(struct rawpmu_context *ctx)
{
	struct rawpmu_count *count;

	raw_spin_lock(&ctx->count_lock);
	count = ctx->count;
	if (count)
		refcount_inc(&count->ref);
	raw_spin_unlock(&ctx->count_lock);
	return count;
}

/* Never sleeps, and accepts NULL. */
static inline void rawpmu_count_put(struct rawpmu_count *count)
{
	if (!count || !refcount_dec_and_test(&count->ref))
		return;
	while (count->nr_sets)
		rawpmu_set_free(count->sets[--count->nr_sets]);
	free_cpumask_var(count->cpus);
	free_percpu(count->cpu_counts);
	kfree(count);
}

#endif
