// SPDX-License-Identifier: GPL-2.0
/* Setting a context up for counting, and undoing that. */
#include <linux/cpu.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "assign.h"
#include "cgroup.h"
#include "claim/claim.h"
#include "compat/cgroup.h"
#include "cpu.h"
#include "free_running.h"
#include "requests.h"
#include "thread.h"

#define COUNT_FLAGS	(RAWPMU_COUNT_PER_CPU | RAWPMU_COUNT_RDPMC | RAWPMU_COUNT_UNCHECKED | \
			 RAWPMU_COUNT_TRY | RAWPMU_COUNT_MARK | RAWPMU_COUNT_CGROUP | \
			 RAWPMU_COUNT_PINNED)

int rawpmu_count_add_cpu(struct rawpmu_request *req, unsigned int cpu, struct cpumask *cpus)
{
	if (cpu >= nr_cpu_ids || !cpu_present(cpu))
		return rawpmu_refuse(req, -ENXIO, "there is no CPU %u", cpu);
	cpumask_set_cpu(cpu, cpus);
	return 0;
}

static int check_config(struct rawpmu_request *req, const struct rawpmu_count_config *config,
			const struct cpumask *cpus)
{
	u32 flags = config->flags;

	if (config->reserved || (config->cgroup_fd && !(flags & RAWPMU_COUNT_CGROUP)))
		return -EINVAL;
	if (flags & ~COUNT_FLAGS)
		return rawpmu_refuse(req, -EINVAL, "unknown count flags %#x", flags & ~COUNT_FLAGS);
	if (flags & RAWPMU_COUNT_PER_CPU && flags & RAWPMU_COUNT_RDPMC)
		return rawpmu_refuse(req, -EINVAL, "RDPMC goes with counting threads, not CPUs");
	if (flags & RAWPMU_COUNT_PER_CPU && flags & RAWPMU_COUNT_PINNED)
		return rawpmu_refuse(req, -EINVAL, "pinning goes with counting threads, not CPUs");
	if (flags & RAWPMU_COUNT_CGROUP && !(flags & RAWPMU_COUNT_PER_CPU))
		return rawpmu_refuse(req, -EINVAL, "a cgroup goes with counting CPUs, not threads");
	if (cpus && !(flags & RAWPMU_COUNT_PER_CPU))
		return rawpmu_refuse(req, -EINVAL, "CPUs are given, but threads are to be counted");
	if (cpus && cpumask_empty(cpus))
		return rawpmu_refuse(req, -EINVAL, "the set of CPUs is empty");
	return 0;
}

static int check_unchecked(struct rawpmu_request *req)
{
	int err = rawpmu_require(req, CAP_SYS_RAWIO, "skipping the checks on events");

	if (!err && security_locked_down(LOCKDOWN_MSR))
		return rawpmu_refuse(req, -EPERM, "kernel lockdown forbids unchecked events");
	return err;
}

/**
 * struct addition - a set on its way into a context
 * @count: what is to have it
 * @set: NULL once @count has it
 * @events: those of the set that need a counter
 */
struct addition {
	struct rawpmu_count *count;
	struct rawpmu_set *set;
	struct rawpmu_events events;
};

static int make_set(struct rawpmu_request *req, struct addition *add, u32 flags,
		    struct rawpmu_counter *counters, unsigned int nr_counters)
{
	struct rawpmu_set *set = rawpmu_set_create(req, flags, counters, nr_counters, &add->events);

	if (IS_ERR(set))
		return PTR_ERR(set);
	add->set = set;
	return add->events.unchecked ? check_unchecked(req) : 0;
}

/* Asks for a schedule for each kind of core among the CPUs, if the set needs counters. */
static int choose_kinds(struct rawpmu_request *req, const struct rawpmu_count *count,
			struct rawpmu_set *set)
{
	unsigned int cpu;

	for_each_cpu(cpu, count->cpus) {
		int kind = rawpmu_arch_core_kind(cpu);

		if (count->cpus_named && !cpu_online(cpu))
			return rawpmu_refuse(req, -ENXIO, "CPU %u is offline", cpu);
		if (!set->scheduled)
			continue;
		if (kind < 0 && cpu_online(cpu))
			return rawpmu_refuse(req, -ENODEV, "CPU %u has no performance counters",
					     cpu);
		if (kind >= 0 && (!(count->flags & RAWPMU_COUNT_PINNED) || kind == count->pinned_kind))
			set->schedules[kind].pmu = rawpmu_arch_pmu(kind);
	}
	return 0;
}

static bool lacks_some_cores(const struct rawpmu_set *set)
{
	unsigned int kind;

	for (kind = 0; kind < RAWPMU_MAX_CORE_KINDS; kind++) {
		if (set->schedules[kind].pmu && set->schedules[kind].counts != set->scheduled)
			return true;
	}
	return false;
}

/* The first set also starts the counting. Needs cpus_read_lock(). */
static void keep_set(struct rawpmu_count *count, struct rawpmu_set *set)
{
	set->some_cores = lacks_some_cores(set);
	count->free |= set->free;
	count->sets[count->nr_sets] = set;
	/* Pairs with find_set(). */
	smp_store_release(&count->nr_sets, count->nr_sets + 1);
	if (count->flags & RAWPMU_COUNT_TRY)
		return;

	rawpmu_count_choose_readers(count);
	if (count->nr_sets > 1)
		return;
	count->selected = set;
	rawpmu_count_activate(count);
}

/* Each set that needs counters takes the claim once. */
static int add_set(struct rawpmu_request *req, struct addition *add)
{
	struct rawpmu_count *count = add->count;
	struct rawpmu_set *set = add->set;
	int err;

	/* Schedules for an idle machine first, so that a bad request never pauses the watchdog. */
	if (set->scheduled) {
		err = choose_kinds(req, count, set) ?:
		      rawpmu_arch_schedule(req, &add->events, 0, set->schedules) ?:
		      rawpmu_claim_take(req);
		if (err)
			return err;
	}

	/* A CPU may have come or gone while the claim was being taken. */
	cpus_read_lock();
	err = choose_kinds(req, count, set) ?: rawpmu_free_check(req, count, set->free);
	if (!err && set->scheduled)
		err = rawpmu_count_assign(req, count, set, &add->events);
	if (!err) {
		keep_set(count, set);
		add->set = NULL;
	}
	cpus_read_unlock();
	if (err && set->scheduled)
		rawpmu_claim_drop(req->ctx);
	return err;
}

static void give_back_registers(struct rawpmu_count *count)
{
	unsigned int i;

	rawpmu_reg_unlock(&count->reg_lock);
	for (i = 0; i < count->nr_sets; i++) {
		if (count->sets[i]->scheduled)
			rawpmu_claim_drop(count->ctx);
	}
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

static int try_out(struct rawpmu_request *req, void *arg)
{
	struct addition *add = arg;
	int err = add_set(req, add);

	give_back_registers(add->count);
	return err;
}

static int install(struct rawpmu_request *req, void *arg)
{
	struct addition *add = arg;
	struct rawpmu_count *count = add->count;
	struct rawpmu_context *ctx = req->ctx;
	int err;

	if (ctx->count || ctx->following)
		return rawpmu_refuse(req, -EINVAL, "counting is set up once, before attaching");
	err = rawpmu_count_watch_cgroup(count);
	if (err)
		return err;
	err = add_set(req, add);
	if (err) {
		rawpmu_count_unwatch_cgroup(count);
		return err;
	}
	refcount_inc(&count->ref);
	set_count(ctx, count);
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
	count->cpus_named = cpus;
	/* An unpinned caller gets the kind of some CPU that it may run on. */
	count->pinned_kind = rawpmu_arch_core_kind(raw_smp_processor_id());
	cpumask_copy(count->cpus, cpus ?: cpu_possible_mask);
	return count;
}

/* The cgroup is held here for the request, and later by rawpmu_count_watch_cgroup(). */
static int start_counting(struct rawpmu_request *req, struct addition *add, int cgroup_fd)
{
	struct rawpmu_count *count = add->count;
	struct cgroup *cgroup = NULL;
	int err;

	if (count->flags & RAWPMU_COUNT_CGROUP)
		cgroup = cgroup_get_from_fd(cgroup_fd);
	if (IS_ERR(cgroup))
		return rawpmu_refuse(req, -EBADF, "that is no directory of a cgroup2 filesystem");
	count->cgroup = cgroup;
	err = rawpmu_control(req, count->flags & RAWPMU_COUNT_TRY ? try_out : install, add);
	if (cgroup)
		cgroup_put(cgroup);
	return err;
}

int rawpmu_count_setup(struct rawpmu_request *req, struct rawpmu_count_config *config,
		       struct rawpmu_counter *counters, const struct cpumask *cpus)
{
	struct addition add = {};
	int err;

	err = check_config(req, config, cpus) ?:
	      make_set(req, &add, config->flags, counters, config->nr_counters);
	if (!err) {
		add.count = alloc_count(req->ctx, config->flags, cpus);
		err = add.count ? start_counting(req, &add, config->cgroup_fd) : -ENOMEM;
	}

	config->rdpmc_mask = 0;
	memset(config->rdpmc, 0, sizeof(config->rdpmc));
	if (!err && add.events.uniform)
		rawpmu_arch_schedule_rdpmc(add.count->sets[0]->schedules, config);
	rawpmu_set_free(add.set);
	rawpmu_count_put(add.count);
	return err;
}

/* Returns the set's number. */
static int install_another(struct rawpmu_request *req, void *arg)
{
	struct addition *add = arg;
	struct rawpmu_count *count = add->count;
	struct rawpmu_context *ctx = req->ctx;

	if (ctx->count != count)
		return rawpmu_refuse(req, -ENODATA, "the counting has ended");
	if (ctx->following)
		return rawpmu_refuse(req, -EINVAL, "sets are added before attaching");
	if (ctx->trace || count->flags & RAWPMU_COUNT_RDPMC)
		return rawpmu_refuse(req, -EINVAL,
				     "a context that traces or uses RDPMC has only one set");
	if (count->nr_sets == RAWPMU_MAX_SETS)
		return rawpmu_refuse(req, -EINVAL, "a context has at most %u sets",
				     RAWPMU_MAX_SETS);
	return add_set(req, add) ?: count->nr_sets - 1;
}

int rawpmu_count_add_set(struct rawpmu_request *req, struct rawpmu_counter *counters,
			 unsigned int nr_counters)
{
	struct addition add = { .count = rawpmu_count_get(req->ctx) };
	int ret;

	if (!add.count)
		return rawpmu_refuse(req, -ENODATA, "this context counts nothing");
	ret = make_set(req, &add, add.count->flags, counters, nr_counters) ?:
	      rawpmu_control(req, install_another, &add);
	rawpmu_set_free(add.set);
	rawpmu_count_put(add.count);
	return ret;
}

void rawpmu_count_close(struct rawpmu_context *ctx)
{
	lockdep_assert_held(&rawpmu_control_lock);
	if (!ctx->count)
		return;

	cpus_read_lock();
	rawpmu_count_deactivate(ctx->count);
	cpus_read_unlock();
	give_back_registers(ctx->count);
	rawpmu_count_unwatch_cgroup(ctx->count);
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
