// SPDX-License-Identifier: GPL-2.0
/* Setting a context up for counting, and undoing that. */
#include <linux/cpu.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "assign.h"
#include "claim/claim.h"
#include "cpu.h"
#include "requests.h"
#include "thread.h"

#define COUNT_FLAGS	(RAWPMU_COUNT_PER_CPU | RAWPMU_COUNT_RDPMC | RAWPMU_COUNT_UNCHECKED | \
			 RAWPMU_COUNT_TRY | RAWPMU_COUNT_MARK)
#define COUNTER_MODES	(RAWPMU_COUNTER_USER | RAWPMU_COUNTER_KERNEL)
#define COUNTER_FLAGS	(COUNTER_MODES | RAWPMU_COUNTER_OFFCORE | RAWPMU_COUNTER_FRONTEND)

int rawpmu_count_add_cpu(struct rawpmu_request *req, unsigned int cpu, struct cpumask *cpus)
{
	if (cpu >= nr_cpu_ids || !cpu_present(cpu))
		return rawpmu_refuse(req, -ENXIO, "there is no CPU %u", cpu);
	cpumask_set_cpu(cpu, cpus);
	return 0;
}

static int check_flags(struct rawpmu_request *req, u32 flags, const struct cpumask *cpus)
{
	if (flags & ~COUNT_FLAGS)
		return rawpmu_refuse(req, -EINVAL, "unknown count flags %#x", flags & ~COUNT_FLAGS);
	if (flags & RAWPMU_COUNT_PER_CPU && flags & RAWPMU_COUNT_RDPMC)
		return rawpmu_refuse(req, -EINVAL, "RDPMC goes with counting threads, not CPUs");
	if (cpus && !(flags & RAWPMU_COUNT_PER_CPU))
		return rawpmu_refuse(req, -EINVAL, "CPUs are given, but threads are to be counted");
	if (cpus && cpumask_empty(cpus))
		return rawpmu_refuse(req, -EINVAL, "the set of CPUs is empty");
	return 0;
}

static int check_counters(struct rawpmu_request *req, struct rawpmu_count *count,
			  const struct rawpmu_counter *counters, unsigned int nr_counters)
{
	const struct rawpmu_counter *counter;
	u32 numbers = 0;

	for (counter = counters; counter < counters + nr_counters; counter++) {
		if (counter->flags & ~COUNTER_FLAGS || !(counter->flags & COUNTER_MODES))
			return rawpmu_refuse(req, -EINVAL,
					     "event %#llx has unknown flags, or neither user nor kernel mode",
					     counter->config);
		if (counter->count >= RAWPMU_MAX_COUNTS)
			return rawpmu_refuse(req, -EINVAL, "a context has at most %u counts",
					     RAWPMU_MAX_COUNTS);
		numbers |= BIT(counter->count);
		count->kernel |= !!(counter->flags & RAWPMU_COUNTER_KERNEL);
	}
	count->nr_counts = fls(numbers);
	if (!numbers)
		return rawpmu_refuse(req, -EINVAL, "there is no event to count");
	if (hweight32(numbers) != count->nr_counts)
		return rawpmu_refuse(req, -EINVAL, "count %lu has no event", ffz(numbers));
	return 0;
}

static int check_unchecked(struct rawpmu_request *req)
{
	int err = rawpmu_require(req, CAP_SYS_RAWIO, "skipping the checks on events");

	if (!err && security_locked_down(LOCKDOWN_MSR))
		return rawpmu_refuse(req, -EPERM, "kernel lockdown forbids unchecked events");
	return err;
}

/* Asks for a schedule for each kind of core among the CPUs. */
static int choose_kinds(struct rawpmu_request *req, struct rawpmu_count *count, bool named)
{
	unsigned int cpu;

	for_each_cpu(cpu, count->cpus) {
		int kind = rawpmu_arch_core_kind(cpu);

		if (named && !cpu_online(cpu))
			return rawpmu_refuse(req, -ENXIO, "CPU %u is offline", cpu);
		if (kind < 0 && cpu_online(cpu))
			return rawpmu_refuse(req, -ENODEV, "CPU %u has no performance counters",
					     cpu);
		if (kind >= 0)
			count->schedules[kind].pmu = rawpmu_arch_pmu(kind);
	}
	return 0;
}

/* Schedules for an idle machine first, so that a bad request never pauses the watchdog. */
static int take_registers(struct rawpmu_request *req, struct rawpmu_count *count,
			  const struct rawpmu_events *events, bool cpus_named)
{
	int err;

	err = choose_kinds(req, count, cpus_named) ?:
	      rawpmu_arch_schedule(req, events, 0, count->schedules) ?:
	      rawpmu_claim_take(req);
	if (err)
		return err;

	/* A CPU may have come or gone while the claim was being taken. */
	cpus_read_lock();
	err = choose_kinds(req, count, cpus_named) ?: rawpmu_count_assign(req, count, events);
	if (!err && !(count->flags & RAWPMU_COUNT_TRY))
		rawpmu_count_activate(count);
	cpus_read_unlock();
	if (err)
		rawpmu_claim_drop(req->ctx);
	return err;
}

static void set_count(struct rawpmu_context *ctx, struct rawpmu_count *count)
{
	bool counts_threads = count && !(count->flags & RAWPMU_COUNT_PER_CPU);

	ctx->features[RAWPMU_FEATURE_COUNT] = counts_threads ? &rawpmu_count_feature : NULL;
	raw_spin_lock(&ctx->count_lock);
	swap(ctx->count, count);
	raw_spin_unlock(&ctx->count_lock);
	rawpmu_count_put(count);
}

struct count_setup {
	struct rawpmu_count *count;
	const struct rawpmu_events *events;
	bool cpus_named;
};

static bool lacks_some_cores(const struct rawpmu_count *count)
{
	unsigned int kind;

	for (kind = 0; kind < RAWPMU_MAX_CORE_KINDS; kind++) {
		const struct rawpmu_schedule *schedule = &count->schedules[kind];

		if (schedule->pmu && schedule->counts != GENMASK(count->nr_counts - 1, 0))
			return true;
	}
	return false;
}

static int install(struct rawpmu_request *req, void *arg)
{
	const struct count_setup *setup = arg;
	struct rawpmu_count *count = setup->count;
	struct rawpmu_context *ctx = req->ctx;
	int err;

	if (!(count->flags & RAWPMU_COUNT_TRY) && (ctx->count || ctx->following))
		return rawpmu_refuse(req, -EINVAL, "counting is set up once, before attaching");
	err = take_registers(req, count, setup->events, setup->cpus_named);
	if (err)
		return err;

	if (count->flags & RAWPMU_COUNT_TRY) {
		rawpmu_reg_unlock(&count->reg_lock);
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
	count->cpu_counts = alloc_percpu_gfp(struct rawpmu_cpu_counts, GFP_KERNEL_ACCOUNT);
	if (!count->cpu_counts || !zalloc_cpumask_var(&count->cpus, GFP_KERNEL_ACCOUNT)) {
		rawpmu_count_put(count);
		return NULL;
	}
	for_each_possible_cpu(cpu)
		seqcount_init(&per_cpu_ptr(count->cpu_counts, cpu)->seq);
	count->ctx = ctx;
	count->flags = flags;
	cpumask_copy(count->cpus, cpus ?: cpu_possible_mask);
	return count;
}

int rawpmu_count_setup(struct rawpmu_request *req, struct rawpmu_count_config *config,
		       const struct rawpmu_counter *counters, const struct cpumask *cpus)
{
	struct rawpmu_events events = {
		.counters = counters,
		.nr_counters = config->nr_counters,
		.unchecked = config->flags & RAWPMU_COUNT_UNCHECKED,
		.uniform = config->flags & RAWPMU_COUNT_RDPMC,
	};
	struct rawpmu_count *count;
	int err;

	err = check_flags(req, config->flags, cpus);
	if (err)
		return err;
	/* Missing hardware comes first: no permission would help then. */
	if (!rawpmu_arch_pmu(0))
		return rawpmu_refuse(req, -ENODEV, "%s", rawpmu_arch_counters_absence());
	count = alloc_count(req->ctx, config->flags, cpus);
	if (!count)
		return -ENOMEM;

	err = check_counters(req, count, counters, config->nr_counters) ?:
	      rawpmu_count_permitted(req, count) ?:
	      (events.unchecked ? check_unchecked(req) : 0);
	events.nr_counts = count->nr_counts;
	err = err ?: rawpmu_control(req, install, &(struct count_setup){ count, &events, cpus });

	config->rdpmc_mask = 0;
	memset(config->rdpmc, 0, sizeof(config->rdpmc));
	if (!err && events.uniform)
		rawpmu_arch_schedule_rdpmc(count->schedules, config);
	rawpmu_count_put(count);
	return err;
}

void rawpmu_count_close(struct rawpmu_context *ctx)
{
	lockdep_assert_held(&rawpmu_control_lock);
	if (!ctx->count)
		return;

	cpus_read_lock();
	rawpmu_count_deactivate(ctx->count);
	cpus_read_unlock();
	rawpmu_reg_unlock(&ctx->count->reg_lock);
	rawpmu_claim_drop(ctx);
}

static int uninstall(struct rawpmu_request *req, void *unused)
{
	struct rawpmu_context *ctx = req->ctx;

	if (!ctx->count)
		return 0;
	if (ctx->following)
		return rawpmu_refuse(req, -EINVAL,
				     "once threads were attached, only closing ends the counting");
	rawpmu_count_close(ctx);
	set_count(ctx, NULL);
	return 0;
}

int rawpmu_count_end(struct rawpmu_request *req, struct rawpmu_count_end *args)
{
	return args->reserved ? -EINVAL : rawpmu_control(req, uninstall, NULL);
}
