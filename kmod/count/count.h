/* SPDX-License-Identifier: GPL-2.0 */
/* The counting half of a context. */
#ifndef RAWPMU_COUNT_H
#define RAWPMU_COUNT_H

#include <linux/percpu.h>
#include <linux/refcount.h>
#include <linux/seqlock.h>

#include "claim/claim.h"
#include "x86/pmu/counter.h"

struct rawpmu_thread;

/**
 * struct rawpmu_count - a context's counters
 * @ref: one for the context, and one for each read under way
 * @node: among all of them; changes under rawpmu_control_lock and cpus_read_lock()
 * @ctx: the owner
 * @flags: RAWPMU_COUNT_*
 * @nr_counts: how many totals it keeps
 * @kernel: some event counts in kernel mode
 * @some_cores: some count does not run on every kind of core
 * @partial: a thread got away
 * @cpus: where it may count
 * @hold: its registers
 * @tallies: what it has counted on each CPU
 * @plans: by kind of core
 *
 * Only @partial and @tallies change once it is set up.
 */
struct rawpmu_count {
	refcount_t ref;
	struct list_head node;
	struct rawpmu_context *ctx;
	u32 flags;
	unsigned int nr_counts;
	bool kernel;
	bool some_cores;
	bool partial;
	cpumask_var_t cpus;
	struct rawpmu_hold hold;
	struct rawpmu_tally __percpu *tallies;
	struct rawpmu_plan plans[RAWPMU_MAX_PMUS];
};

/**
 * struct rawpmu_tally - one context's counts on one CPU
 * @node: in the CPU's list, while it counts
 * @count: whose it is, likewise
 * @thread: the thread being counted, or NULL
 * @since_ns: when @time_ns was last brought up to date
 * @seq: lets other CPUs read the next three as of one instant
 * @time_ns: spent counting
 * @disturbed: as in struct rawpmu_counts
 * @totals: of all threads that ran here
 * @running: the hardware; it has no plan on a CPU that nothing was planned for
 *
 * Only its own CPU changes it, with interrupts off.
 */
struct rawpmu_tally {
	struct hlist_node node;
	struct rawpmu_count *count;
	struct rawpmu_thread_counts *thread;
	u64 since_ns;
	seqcount_t seq;
	u64 time_ns;
	u32 disturbed;
	u64 totals[RAWPMU_MAX_COUNTS];
	struct rawpmu_running running;
};

/**
 * struct rawpmu_thread_counts - the counts of a struct rawpmu_thread, and owned like it
 * @tally: where it is being counted, or NULL
 * @rdpmc: it may read the counters itself
 * @untold: it was disturbed since its previous record
 * @disturbed: as in struct rawpmu_counts
 * @time_ns: spent running, on each kind of core; the last is for unknown kinds
 * @reported_ns: the same as of its previous record, if the context has @some_cores
 * @totals: one for each count, then the same as of its previous record
 */
struct rawpmu_thread_counts {
	struct rawpmu_tally *tally;
	bool rdpmc;
	bool untold;
	u32 disturbed;
	u64 time_ns[RAWPMU_MAX_PMUS + 1];
	u64 reported_ns[RAWPMU_MAX_PMUS];
	u64 totals[];
};

static inline bool rawpmu_counts_threads(const struct rawpmu_count *count)
{
	return count && !(count->flags & RAWPMU_COUNT_PER_CPU);
}

/* count.c: requests. @cpus is NULL for all. */
int rawpmu_count_setup(struct rawpmu_call *call, struct rawpmu_count_config *config,
		       const struct rawpmu_counter *counters, const struct cpumask *cpus);
int rawpmu_count_read(struct rawpmu_call *call, struct rawpmu_counts *counts);
int rawpmu_count_end(struct rawpmu_call *call, struct rawpmu_count_end *request);
int rawpmu_core_info(struct rawpmu_call *call, struct rawpmu_core_info *info);

int rawpmu_count_add_cpu(struct rawpmu_call *call, unsigned int cpu, struct cpumask *cpus);

/* Whether this caller may see what @count counts. Accepts NULL. */
int rawpmu_count_permitted(struct rawpmu_call *call, const struct rawpmu_count *count);

/* Under rawpmu_control_lock, once no thread is attached. ctx->count stays allocated. */
void rawpmu_count_close(struct rawpmu_context *ctx);

/* Does not sleep. Accepts NULL. */
void rawpmu_count_put(struct rawpmu_count *count);

/* count_ioctl.c: fetches what the request points to. */
int rawpmu_count_ioctl(struct rawpmu_call *call, struct rawpmu_count_config *config);

/*
 * count_place.c: turns plans for an idle machine into ones for this machine, and
 * takes the hold. Needs the claim and cpus_read_lock().
 */
int rawpmu_count_place(struct rawpmu_call *call, struct rawpmu_count *count,
		       const struct rawpmu_wishes *wishes);

/* count_cpu.c */
int rawpmu_count_init(void);
void rawpmu_count_exit(void);

/* Both need rawpmu_control_lock and cpus_read_lock(). */
void rawpmu_count_activate(struct rawpmu_count *count);
void rawpmu_count_deactivate(struct rawpmu_count *count);

/* The rest of that file acts on this CPU, with interrupts off. */

/* Brings @count's tally, and its thread's counts, up to date. */
void rawpmu_count_collect(struct rawpmu_count *count);

/* The tallies of the current task. */
DECLARE_PER_CPU(struct hlist_head, rawpmu_counted);

void rawpmu_count_load(struct rawpmu_thread *thread);
void rawpmu_count_unload_all(void);

static inline void rawpmu_count_unload(void)
{
	if (__this_cpu_read(rawpmu_counted.first))
		rawpmu_count_unload_all();
}

/* count_thread.c. All but the last three accept a context that counts no threads. */
size_t rawpmu_count_thread_size(const struct rawpmu_count *count);
size_t rawpmu_count_record_size(const struct rawpmu_count *count);

/* EBUSY if another context counts @task with the same registers. Under RCU. */
int rawpmu_count_check_rivals(struct rawpmu_call *call, struct task_struct *task);

/* Whether an unloaded @thread may use RDPMC, if its context allows that at all. */
void rawpmu_count_grant(struct rawpmu_thread *thread, bool entitled);

/* Some of the work that @count was meant to cover is not counted. */
void rawpmu_count_lose(struct rawpmu_count *count);

/* These are for the owner of a thread that has counts. */
void rawpmu_count_describe(struct rawpmu_thread *thread, struct rawpmu_record *record);
void rawpmu_count_write(const struct rawpmu_thread *thread, void *record_end);
void rawpmu_count_reported(struct rawpmu_thread *thread);

#endif
