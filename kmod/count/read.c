// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a context's counts, choosing its set, and what the counters are. None of these
 * waits for the control worker.
 */
#include <linux/nospec.h>
#include <linux/smp.h>

#include "cpu.h"
#include "requests.h"
#include "thread.h"

/* An ERR_PTR() if there is no such set, or if the requester may not see it. */
static struct rawpmu_set *find_set(struct rawpmu_request *req, const struct rawpmu_count *count,
				   unsigned int number)
{
	struct rawpmu_set *set;
	int err;

	/* Pairs with keep_set(). */
	if (number >= smp_load_acquire(&count->nr_sets))
		return ERR_PTR(rawpmu_refuse(req, -EINVAL, "this context has no set %u", number));
	set = count->sets[array_index_nospec(number, RAWPMU_MAX_SETS)];
	err = rawpmu_set_permitted(req, set);
	return err ? ERR_PTR(err) : set;
}

static void add_running(struct rawpmu_counts *counts, unsigned long running, u64 time_ns)
{
	unsigned int i;

	for_each_set_bit(i, &running, counts->nr_counts)
		counts->running_ns[i] += time_ns;
}

static int read_self(struct rawpmu_request *req, struct rawpmu_count *count,
		     struct rawpmu_counts *counts)
{
	const struct rawpmu_set *set = count->sets[0];
	const struct rawpmu_counted *counted;
	const struct rawpmu_thread *thread;
	unsigned int kind;

	if (counts->set)
		return rawpmu_refuse(req, -EINVAL, "a thread has totals of its own only for set 0");

	/* With interrupts off, since whoever detaches the thread waits for that. */
	local_irq_disable();
	thread = rawpmu_thread_find(current, req->ctx);
	counted = thread ? rawpmu_counted_of(thread) : NULL;
	if (!counted || counted->count != count) {
		local_irq_enable();
		return rawpmu_refuse(req, -ENODATA, "this thread is not counted: attach it first");
	}

	counts->flags = counted->rdpmc ? RAWPMU_COUNTS_RDPMC : 0;
	counts->flags |= set->some_cores ? RAWPMU_COUNTS_SOME_CORES : 0;
	rawpmu_count_collect(count);
	memcpy(counts->values, counted->totals, set->nr_counts * sizeof(u64));
	counts->disturbed = counted->disturbed;
	for (kind = 0; kind <= RAWPMU_MAX_CORE_KINDS; kind++) {
		const struct rawpmu_schedule *schedule =
			kind < RAWPMU_MAX_CORE_KINDS ? &set->schedules[kind] : NULL;

		counts->time_ns += counted->time_ns[kind];
		add_running(counts, rawpmu_set_growing(set, schedule), counted->time_ns[kind]);
	}
	local_irq_enable();
	return 0;
}

static void collect_here(void *count)
{
	rawpmu_count_collect(count);
}

/* The counts go on growing, and a ratio of two counts needs both from one instant. */
static void add_cpu_counts(struct rawpmu_count *count, const struct rawpmu_set *set,
			   unsigned int cpu, struct rawpmu_counts *counts)
{
	struct rawpmu_cpu_counts *there = per_cpu_ptr(count->cpu_counts, cpu);
	u32 growing = rawpmu_set_growing(set, rawpmu_schedule_of(set, cpu));
	unsigned long energy = set->free & RAWPMU_FREE_ENERGY;
	struct rawpmu_totals totals;
	unsigned int seq, i;

	do {
		seq = read_seqcount_begin(&there->seq);
		totals = *per_cpu_ptr(set->totals, cpu);
	} while (read_seqcount_retry(&there->seq, seq));

	for (i = 0; i < set->nr_counts; i++)
		counts->values[i] += totals.values[i];
	counts->disturbed |= totals.disturbed;
	counts->time_ns += totals.time_ns;
	for_each_set_bit(i, &energy, RAWPMU_NR_FREE) {
		add_running(counts, set->free_counts[i],
			    counts->scope == RAWPMU_SCOPE_ALL ?
			    totals.time_ns - totals.unread_ns[i] : totals.reading_ns[i]);
		growing &= ~set->free_counts[i];
	}
	add_running(counts, growing, totals.time_ns);
}

static void read_cpus(struct rawpmu_count *count, const struct rawpmu_set *set,
		      const struct cpumask *cpus, struct rawpmu_counts *counts)
{
	unsigned int cpu;

	on_each_cpu_mask(cpus, collect_here, count, true);
	for_each_cpu(cpu, cpus)
		add_cpu_counts(count, set, cpu, counts);
}

static int read_scope(struct rawpmu_request *req, struct rawpmu_count *count,
		      struct rawpmu_counts *counts)
{
	const struct rawpmu_set *set = find_set(req, count, counts->set);
	int scope = counts->scope;

	if (IS_ERR(set))
		return PTR_ERR(set);

	*counts = (struct rawpmu_counts){
		.size = counts->size,
		.scope = scope,
		.set = counts->set,
		.nr_counts = set->nr_counts,
	};
	if (scope == RAWPMU_SCOPE_SELF)
		return read_self(req, count, counts);
	if (scope != RAWPMU_SCOPE_ALL &&
	    (scope < 0 || scope >= nr_cpu_ids || !cpumask_test_cpu(scope, count->cpus)))
		return rawpmu_refuse(req, -ENXIO, "this context does not count on CPU %d", scope);

	counts->flags = READ_ONCE(req->ctx->incomplete) && !(count->flags & RAWPMU_COUNT_PER_CPU) ?
			RAWPMU_COUNTS_PARTIAL : 0;
	read_cpus(count, set, scope == RAWPMU_SCOPE_ALL ? count->cpus : cpumask_of(scope), counts);
	return 0;
}

int rawpmu_count_read(struct rawpmu_request *req, struct rawpmu_counts *counts)
{
	struct rawpmu_count *count = req->ctx ? rawpmu_count_get(req->ctx) : NULL;
	int err;

	if (!count)
		return rawpmu_refuse(req, -ENODATA, "this context counts nothing");
	err = read_scope(req, count, counts);
	rawpmu_count_put(count);
	return err;
}

int rawpmu_count_select(struct rawpmu_request *req, struct rawpmu_count_select *args)
{
	struct rawpmu_count *count = rawpmu_count_get(req->ctx);
	struct rawpmu_set *set;

	if (!count)
		return rawpmu_refuse(req, -ENODATA, "this context counts nothing");
	set = find_set(req, count, args->set);
	if (!IS_ERR(set))
		rawpmu_count_switch(count, set);
	rawpmu_count_put(count);
	return PTR_ERR_OR_ZERO(set);
}

int rawpmu_core_info(struct rawpmu_request *req, struct rawpmu_core_info *info)
{
	const struct rawpmu_pmu *pmu = rawpmu_arch_pmu(info->index);

	if (!pmu)
		return rawpmu_refuse(req, -ENOENT, "%s",
				     rawpmu_arch_pmu(0) ? "there is no such kind of core" :
							  rawpmu_arch_counters_absence());
	memset_startat(info, 0, vendor);
	rawpmu_arch_core_info(pmu, info);
	return 0;
}
