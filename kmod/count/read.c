// SPDX-License-Identifier: GPL-2.0
/* Reading a context's counts, and what the counters are. Neither waits for the control worker. */
#include <linux/smp.h>

#include "cpu.h"
#include "requests.h"
#include "thread.h"

static struct rawpmu_count *get_count(struct rawpmu_context *ctx)
{
	struct rawpmu_count *count;

	raw_spin_lock(&ctx->count_lock);
	count = ctx->count;
	if (count)
		refcount_inc(&count->ref);
	raw_spin_unlock(&ctx->count_lock);
	return count;
}

static void add_time(struct rawpmu_counts *counts, const struct rawpmu_schedule *schedule,
		     u64 time_ns)
{
	unsigned int i;

	counts->time_ns += time_ns;
	for (i = 0; schedule && i < counts->nr_counts; i++) {
		if (schedule->counts & BIT(i))
			counts->running_ns[i] += time_ns;
	}
}

static int read_self(struct rawpmu_request *req, struct rawpmu_count *count,
		     struct rawpmu_counts *counts)
{
	const struct rawpmu_counted *counted;
	const struct rawpmu_thread *thread;
	unsigned int kind;

	/* With interrupts off, since whoever detaches the thread waits for that. */
	local_irq_disable();
	thread = rawpmu_thread_find(current, req->ctx);
	counted = thread ? rawpmu_counted_of(thread) : NULL;
	if (!counted || counted->count != count) {
		local_irq_enable();
		return rawpmu_refuse(req, -ENODATA, "this thread is not counted: attach it first");
	}

	counts->flags = counted->rdpmc ? RAWPMU_COUNTS_RDPMC : 0;
	counts->flags |= count->some_cores ? RAWPMU_COUNTS_SOME_CORES : 0;
	rawpmu_count_collect(count);
	memcpy(counts->values, counted->totals, count->nr_counts * sizeof(u64));
	counts->disturbed = counted->disturbed;
	for (kind = 0; kind <= RAWPMU_MAX_CORE_KINDS; kind++)
		add_time(counts, kind < RAWPMU_MAX_CORE_KINDS ? &count->schedules[kind] : NULL,
			 counted->time_ns[kind]);
	local_irq_enable();
	return 0;
}

static void collect_here(void *count)
{
	rawpmu_count_collect(count);
}

/* The counts go on growing, and a ratio of two counts needs both from one instant. */
static void add_cpu_counts(struct rawpmu_count *count, unsigned int cpu,
			   struct rawpmu_counts *counts)
{
	struct rawpmu_cpu_counts *there = per_cpu_ptr(count->cpu_counts, cpu);
	u64 totals[RAWPMU_MAX_COUNTS], time_ns;
	unsigned int seq, i;

	do {
		seq = read_seqcount_begin(&there->seq);
		memcpy(totals, there->totals, sizeof(totals));
		time_ns = there->time_ns;
		counts->disturbed |= there->disturbed;
	} while (read_seqcount_retry(&there->seq, seq));

	for (i = 0; i < count->nr_counts; i++)
		counts->values[i] += totals[i];
	add_time(counts, rawpmu_schedule_of(count, cpu), time_ns);
}

static void read_cpus(struct rawpmu_count *count, const struct cpumask *cpus,
		      struct rawpmu_counts *counts)
{
	unsigned int cpu;

	on_each_cpu_mask(cpus, collect_here, count, true);
	for_each_cpu(cpu, cpus)
		add_cpu_counts(count, cpu, counts);
}

static int read_scope(struct rawpmu_request *req, struct rawpmu_count *count,
		      struct rawpmu_counts *counts)
{
	int err = rawpmu_count_permitted(req, count);
	int scope = counts->scope;

	if (err)
		return err;

	memset_startat(counts, 0, nr_counts);
	counts->nr_counts = count->nr_counts;
	if (scope == RAWPMU_SCOPE_SELF)
		return read_self(req, count, counts);
	if (scope != RAWPMU_SCOPE_ALL &&
	    (scope < 0 || scope >= nr_cpu_ids || !cpumask_test_cpu(scope, count->cpus)))
		return rawpmu_refuse(req, -ENXIO, "this context does not count on CPU %d", scope);

	counts->flags = READ_ONCE(req->ctx->incomplete) && !(count->flags & RAWPMU_COUNT_PER_CPU) ?
			RAWPMU_COUNTS_PARTIAL : 0;
	read_cpus(count, scope == RAWPMU_SCOPE_ALL ? count->cpus : cpumask_of(scope), counts);
	return 0;
}

int rawpmu_count_read(struct rawpmu_request *req, struct rawpmu_counts *counts)
{
	struct rawpmu_count *count;
	int err;

	if (counts->reserved)
		return -EINVAL;
	count = req->ctx ? get_count(req->ctx) : NULL;
	if (!count)
		return rawpmu_refuse(req, -ENODATA, "this context counts nothing");
	err = read_scope(req, count, counts);
	rawpmu_count_put(count);
	return err;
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
