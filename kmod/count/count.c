// SPDX-License-Identifier: GPL-2.0
/* Setting a context up for counting, and reading its counts. */
#include <linux/cpu.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "count.h"
#include "task/thread.h"

#define COUNT_FLAGS	(RAWPMU_COUNT_PER_CPU | RAWPMU_COUNT_RDPMC | RAWPMU_COUNT_UNCHECKED | \
			 RAWPMU_COUNT_TRY | RAWPMU_COUNT_MARK)
#define COUNTER_MODES	(RAWPMU_COUNTER_USER | RAWPMU_COUNTER_KERNEL)
#define COUNTER_FLAGS	(COUNTER_MODES | RAWPMU_COUNTER_OFFCORE | RAWPMU_COUNTER_FRONTEND)

int rawpmu_count_permitted(struct rawpmu_call *call, const struct rawpmu_count *count)
{
	if (!count)
		return 0;
	return rawpmu_may_count(call) ?:
	       (count->kernel ? rawpmu_require_kernel_data(call) : 0);
}

int rawpmu_count_add_cpu(struct rawpmu_call *call, unsigned int cpu, struct cpumask *cpus)
{
	if (cpu >= nr_cpu_ids || !cpu_present(cpu))
		return rawpmu_refuse(call, -ENXIO, "there is no CPU %u", cpu);
	cpumask_set_cpu(cpu, cpus);
	return 0;
}

static int check_flags(struct rawpmu_call *call, u32 flags, const struct cpumask *cpus)
{
	if (flags & ~COUNT_FLAGS)
		return rawpmu_refuse(call, -EINVAL, "unknown count flags %#x", flags & ~COUNT_FLAGS);
	if (flags & RAWPMU_COUNT_PER_CPU && flags & RAWPMU_COUNT_RDPMC)
		return rawpmu_refuse(call, -EINVAL, "RDPMC goes with counting threads, not CPUs");
	if (cpus && !(flags & RAWPMU_COUNT_PER_CPU))
		return rawpmu_refuse(call, -EINVAL, "CPUs are given, but threads are to be counted");
	if (cpus && cpumask_empty(cpus))
		return rawpmu_refuse(call, -EINVAL, "the set of CPUs is empty");
	return 0;
}

static int check_counters(struct rawpmu_call *call, struct rawpmu_count *count,
			  const struct rawpmu_counter *counters, unsigned int nr_counters)
{
	const struct rawpmu_counter *counter;
	u32 numbers = 0;

	for (counter = counters; counter < counters + nr_counters; counter++) {
		if (counter->flags & ~COUNTER_FLAGS || !(counter->flags & COUNTER_MODES))
			return rawpmu_refuse(call, -EINVAL,
					     "event %#llx has unknown flags, or neither user nor kernel mode",
					     counter->config);
		if (counter->count >= RAWPMU_MAX_COUNTS)
			return rawpmu_refuse(call, -EINVAL, "a context has at most %u counts",
					     RAWPMU_MAX_COUNTS);
		numbers |= BIT(counter->count);
		count->kernel |= !!(counter->flags & RAWPMU_COUNTER_KERNEL);
	}
	count->nr_counts = fls(numbers);
	if (!numbers)
		return rawpmu_refuse(call, -EINVAL, "there is no event to count");
	if (hweight32(numbers) != count->nr_counts)
		return rawpmu_refuse(call, -EINVAL, "count %lu has no event", ffz(numbers));
	return 0;
}

static int check_unchecked(struct rawpmu_call *call)
{
	int err = rawpmu_require(call, CAP_SYS_RAWIO, "skipping the checks on events");

	if (!err && security_locked_down(LOCKDOWN_MSR))
		return rawpmu_refuse(call, -EPERM, "kernel lockdown forbids unchecked events");
	return err;
}

/* Gives a plan to each kind of core among the CPUs. */
static int choose_kinds(struct rawpmu_call *call, struct rawpmu_count *count, bool named)
{
	unsigned int cpu;

	for_each_cpu(cpu, count->cpus) {
		const struct rawpmu_pmu *pmu = rawpmu_pmu_of(cpu);

		if (named && !cpu_online(cpu))
			return rawpmu_refuse(call, -ENXIO, "CPU %u is offline", cpu);
		if (!pmu && cpu_online(cpu))
			return rawpmu_refuse(call, -ENODEV, "CPU %u has no performance counters",
					     cpu);
		if (pmu)
			count->plans[pmu->index].pmu = pmu;
	}
	return 0;
}

/* Plans for an idle machine first, so that a bad request never pauses the watchdog. */
static int take_registers(struct rawpmu_call *call, struct rawpmu_count *count,
			  const struct rawpmu_wishes *wishes, bool cpus_named)
{
	int err;

	err = choose_kinds(call, count, cpus_named) ?:
	      rawpmu_plan(call, wishes, 0, count->plans) ?:
	      rawpmu_claim_take(call);
	if (err)
		return err;

	/* A CPU may have come or gone while the claim was being taken. */
	cpus_read_lock();
	err = choose_kinds(call, count, cpus_named) ?: rawpmu_count_place(call, count, wishes);
	if (!err && !(count->flags & RAWPMU_COUNT_TRY))
		rawpmu_count_activate(count);
	cpus_read_unlock();
	if (err)
		rawpmu_claim_drop(call->ctx);
	return err;
}

static void set_count(struct rawpmu_context *ctx, struct rawpmu_count *count)
{
	raw_spin_lock(&ctx->count_lock);
	swap(ctx->count, count);
	raw_spin_unlock(&ctx->count_lock);
	rawpmu_count_put(count);
}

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

struct count_setup {
	struct rawpmu_count *count;
	const struct rawpmu_wishes *wishes;
	bool cpus_named;
};

static bool lacks_some_cores(const struct rawpmu_count *count)
{
	const struct rawpmu_plan *plan;

	for (plan = count->plans; plan < count->plans + RAWPMU_MAX_PMUS; plan++) {
		if (plan->pmu && plan->counts != GENMASK(count->nr_counts - 1, 0))
			return true;
	}
	return false;
}

static int install(struct rawpmu_call *call, void *arg)
{
	const struct count_setup *setup = arg;
	struct rawpmu_count *count = setup->count;
	struct rawpmu_context *ctx = call->ctx;
	int err;

	if (!(count->flags & RAWPMU_COUNT_TRY) && (ctx->count || ctx->hooked))
		return rawpmu_refuse(call, -EINVAL, "counting is set up once, before attaching");
	err = take_registers(call, count, setup->wishes, setup->cpus_named);
	if (err)
		return err;

	if (count->flags & RAWPMU_COUNT_TRY) {
		rawpmu_hold_drop(&count->hold);
		rawpmu_claim_drop(ctx);
	} else {
		count->some_cores = lacks_some_cores(count);
		refcount_inc(&count->ref);
		set_count(ctx, count);
	}
	return 0;
}

static struct rawpmu_count *alloc_count(struct rawpmu_context *ctx, u32 flags,
					const struct cpumask *cpus)
{
	struct rawpmu_count *count = kzalloc(sizeof(*count), GFP_KERNEL_ACCOUNT);
	unsigned int cpu;

	if (!count)
		return NULL;
	refcount_set(&count->ref, 1);
	count->tallies = alloc_percpu_gfp(struct rawpmu_tally, GFP_KERNEL_ACCOUNT);
	if (!count->tallies || !zalloc_cpumask_var(&count->cpus, GFP_KERNEL_ACCOUNT)) {
		rawpmu_count_put(count);
		return NULL;
	}
	for_each_possible_cpu(cpu)
		seqcount_init(&per_cpu_ptr(count->tallies, cpu)->seq);
	count->ctx = ctx;
	count->flags = flags;
	cpumask_copy(count->cpus, cpus ?: cpu_possible_mask);
	return count;
}

void rawpmu_count_put(struct rawpmu_count *count)
{
	if (!count || !refcount_dec_and_test(&count->ref))
		return;
	free_cpumask_var(count->cpus);
	free_percpu(count->tallies);
	kfree(count);
}

int rawpmu_count_setup(struct rawpmu_call *call, struct rawpmu_count_config *config,
		       const struct rawpmu_counter *counters, const struct cpumask *cpus)
{
	struct rawpmu_wishes wishes = {
		.counters = counters,
		.nr_counters = config->nr_counters,
		.unchecked = config->flags & RAWPMU_COUNT_UNCHECKED,
		.uniform = config->flags & RAWPMU_COUNT_RDPMC,
	};
	struct rawpmu_count *count;
	int err;

	err = check_flags(call, config->flags, cpus);
	if (err)
		return err;
	/* Missing hardware comes first: no permission would help then. */
	if (!rawpmu_pmu_kind(0))
		return rawpmu_refuse(call, -ENODEV, "%s", rawpmu_pmu_absence());
	count = alloc_count(call->ctx, config->flags, cpus);
	if (!count)
		return -ENOMEM;

	err = check_counters(call, count, counters, config->nr_counters) ?:
	      rawpmu_count_permitted(call, count) ?:
	      (wishes.unchecked ? check_unchecked(call) : 0);
	wishes.nr_counts = count->nr_counts;
	err = err ?: rawpmu_control(call, install, &(struct count_setup){ count, &wishes, cpus });

	config->rdpmc_mask = 0;
	memset(config->rdpmc, 0, sizeof(config->rdpmc));
	if (!err && wishes.uniform)
		rawpmu_plan_rdpmc(count->plans, config);
	rawpmu_count_put(count);
	return err;
}

void rawpmu_count_close(struct rawpmu_context *ctx)
{
	lockdep_assert_held(&rawpmu_control_lock);

	cpus_read_lock();
	rawpmu_count_deactivate(ctx->count);
	cpus_read_unlock();
	rawpmu_hold_drop(&ctx->count->hold);
	rawpmu_claim_drop(ctx);
}

static int uninstall(struct rawpmu_call *call, void *unused)
{
	struct rawpmu_context *ctx = call->ctx;

	if (!ctx->count)
		return 0;
	if (ctx->hooked)
		return rawpmu_refuse(call, -EINVAL,
				     "once threads were attached, only closing ends the counting");
	rawpmu_count_close(ctx);
	set_count(ctx, NULL);
	return 0;
}

int rawpmu_count_end(struct rawpmu_call *call, struct rawpmu_count_end *request)
{
	return request->reserved ? -EINVAL : rawpmu_control(call, uninstall, NULL);
}

static void add_time(struct rawpmu_counts *counts, const struct rawpmu_plan *plan, u64 time_ns)
{
	unsigned int i;

	counts->time_ns += time_ns;
	for (i = 0; plan && i < counts->nr_counts; i++) {
		if (plan->counts & BIT(i))
			counts->running_ns[i] += time_ns;
	}
}

static int read_self(struct rawpmu_call *call, struct rawpmu_count *count,
		     struct rawpmu_counts *counts)
{
	const struct rawpmu_thread *thread;
	unsigned int kind;

	/* With interrupts off, since whoever detaches the thread waits for that. */
	local_irq_disable();
	thread = rawpmu_thread_find(current, call->ctx);
	if (!thread || !thread->counts || thread->ctx->count != count) {
		local_irq_enable();
		return rawpmu_refuse(call, -ENODATA, "this thread is not counted: attach it first");
	}

	counts->flags = thread->counts->rdpmc ? RAWPMU_COUNTS_RDPMC : 0;
	counts->flags |= count->some_cores ? RAWPMU_COUNTS_SOME_CORES : 0;
	rawpmu_count_collect(count);
	memcpy(counts->values, thread->counts->totals, count->nr_counts * sizeof(u64));
	counts->disturbed = thread->counts->disturbed;
	for (kind = 0; kind <= RAWPMU_MAX_PMUS; kind++)
		add_time(counts, kind < RAWPMU_MAX_PMUS ? &count->plans[kind] : NULL,
			 thread->counts->time_ns[kind]);
	local_irq_enable();
	return 0;
}

static void collect_here(void *count)
{
	rawpmu_count_collect(count);
}

/* The tally goes on growing, and a ratio of two counts needs both from one instant. */
static void add_tally(struct rawpmu_count *count, unsigned int cpu, struct rawpmu_counts *counts)
{
	struct rawpmu_tally *tally = per_cpu_ptr(count->tallies, cpu);
	const struct rawpmu_pmu *pmu = rawpmu_pmu_of(cpu);
	u64 totals[RAWPMU_MAX_COUNTS], time_ns;
	unsigned int seq, i;

	do {
		seq = read_seqcount_begin(&tally->seq);
		memcpy(totals, tally->totals, sizeof(totals));
		time_ns = tally->time_ns;
		counts->disturbed |= tally->disturbed;
	} while (read_seqcount_retry(&tally->seq, seq));

	for (i = 0; i < count->nr_counts; i++)
		counts->values[i] += totals[i];
	add_time(counts, pmu ? &count->plans[pmu->index] : NULL, time_ns);
}

static void read_cpus(struct rawpmu_count *count, const struct cpumask *cpus,
		      struct rawpmu_counts *counts)
{
	unsigned int cpu;

	on_each_cpu_mask(cpus, collect_here, count, true);
	for_each_cpu(cpu, cpus)
		add_tally(count, cpu, counts);
}

static int read_scope(struct rawpmu_call *call, struct rawpmu_count *count,
		      struct rawpmu_counts *counts)
{
	int err = rawpmu_count_permitted(call, count);
	int scope = counts->scope;

	if (err)
		return err;

	memset_startat(counts, 0, nr_counts);
	counts->nr_counts = count->nr_counts;
	if (scope == RAWPMU_SCOPE_SELF)
		return read_self(call, count, counts);
	if (scope != RAWPMU_SCOPE_ALL &&
	    (scope < 0 || scope >= nr_cpu_ids || !cpumask_test_cpu(scope, count->cpus)))
		return rawpmu_refuse(call, -ENXIO, "this context does not count on CPU %d", scope);

	counts->flags = READ_ONCE(count->partial) ? RAWPMU_COUNTS_PARTIAL : 0;
	read_cpus(count, scope == RAWPMU_SCOPE_ALL ? count->cpus : cpumask_of(scope), counts);
	return 0;
}

/* Reading needs no lock, so it does not wait for the control worker. */
int rawpmu_count_read(struct rawpmu_call *call, struct rawpmu_counts *counts)
{
	struct rawpmu_count *count;
	int err;

	if (counts->reserved)
		return -EINVAL;
	count = call->ctx ? get_count(call->ctx) : NULL;
	if (!count)
		return rawpmu_refuse(call, -ENODATA, "this context counts nothing");
	err = read_scope(call, count, counts);
	rawpmu_count_put(count);
	return err;
}

int rawpmu_core_info(struct rawpmu_call *call, struct rawpmu_core_info *info)
{
	const struct rawpmu_pmu *pmu = rawpmu_pmu_kind(info->index);

	if (!pmu)
		return rawpmu_refuse(call, -ENOENT, "%s",
				     rawpmu_pmu_kind(0) ? "there is no such kind of core" :
							  rawpmu_pmu_absence());
	memset_startat(info, 0, vendor);
	rawpmu_pmu_info(pmu, info);
	return 0;
}
