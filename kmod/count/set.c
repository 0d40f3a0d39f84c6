// SPDX-License-Identifier: GPL-2.0
/* Checking a request's events, and making a set of them. No hardware is touched. */
#include <linux/slab.h>

#include "set.h"

#define COUNTER_MODES	(RAWPMU_COUNTER_USER | RAWPMU_COUNTER_KERNEL)
#define COUNTER_FLAGS	(COUNTER_MODES | RAWPMU_COUNTER_OFFCORE | RAWPMU_COUNTER_FRONTEND)

static int add_scheduled(struct rawpmu_request *req, struct rawpmu_set *set,
			 const struct rawpmu_counter *counter)
{
	if (counter->flags & ~COUNTER_FLAGS || !(counter->flags & COUNTER_MODES))
		return rawpmu_refuse(req, -EINVAL,
				     "event %#llx has unknown flags, or neither user nor kernel mode",
				     counter->config);
	set->scheduled |= BIT(counter->count);
	set->kernel |= !!(counter->flags & RAWPMU_COUNTER_KERNEL);
	return 0;
}

/* They are not kernel-mode data to lockdown, which leaves perf's msr and power events too. */
static int add_free(struct rawpmu_request *req, struct rawpmu_set *set, u32 flags,
		    const struct rawpmu_counter *counter)
{
	if (counter->config >= RAWPMU_NR_FREE)
		return rawpmu_refuse(req, -EINVAL, "there is no free-running counter %llu",
				     counter->config);
	if (counter->flags != (RAWPMU_COUNTER_FREE_RUNNING | COUNTER_MODES) || counter->config1 ||
	    counter->general || counter->fixed || counter->core_type || counter->second_code)
		return rawpmu_refuse(req, -EINVAL,
				     "a free-running counter counts in both modes and on all cores, and has no other setting");
	if (flags & RAWPMU_COUNT_RDPMC)
		return rawpmu_refuse(req, -EINVAL, "RDPMC cannot read a free-running counter");
	if (BIT(counter->config) & RAWPMU_FREE_ENERGY &&
	    (!(flags & RAWPMU_COUNT_PER_CPU) || flags & RAWPMU_COUNT_CGROUP))
		return rawpmu_refuse(req, -EINVAL,
				     "energy is counted for whole CPUs, not for threads or cgroups");
	set->free |= BIT(counter->config);
	set->free_counts[counter->config] |= BIT(counter->count);
	return 0;
}

static int add_counters(struct rawpmu_request *req, struct rawpmu_set *set, u32 flags,
			const struct rawpmu_counter *counters, unsigned int nr_counters)
{
	const struct rawpmu_counter *counter;
	u32 numbers = 0, repeated = 0, free = 0;
	int err;

	for (counter = counters; counter < counters + nr_counters; counter++) {
		if (counter->count >= RAWPMU_MAX_COUNTS)
			return rawpmu_refuse(req, -EINVAL, "a context has at most %u counts",
					     RAWPMU_MAX_COUNTS);
		if (counter->flags & RAWPMU_COUNTER_FREE_RUNNING) {
			err = add_free(req, set, flags, counter);
			free |= BIT(counter->count);
		} else {
			err = add_scheduled(req, set, counter);
		}
		if (err)
			return err;
		repeated |= numbers & BIT(counter->count);
		numbers |= BIT(counter->count);
	}
	set->nr_counts = fls(numbers);
	if (!numbers)
		return rawpmu_refuse(req, -EINVAL, "there is no event to count");
	if (hweight32(numbers) != set->nr_counts)
		return rawpmu_refuse(req, -EINVAL, "count %d has no event", ffs(~numbers) - 1);
	if (free & repeated)
		return rawpmu_refuse(req, -EINVAL,
				     "count %d has a free-running counter and another event",
				     ffs(free & repeated) - 1);
	if (set->scheduled && !rawpmu_arch_pmu(0))
		return rawpmu_refuse(req, -ENODEV, "%s", rawpmu_arch_counters_absence());
	return 0;
}

static unsigned int keep_scheduled(struct rawpmu_counter *counters, unsigned int nr_counters)
{
	unsigned int i, kept = 0;

	for (i = 0; i < nr_counters; i++) {
		if (!(counters[i].flags & RAWPMU_COUNTER_FREE_RUNNING))
			counters[kept++] = counters[i];
	}
	return kept;
}

struct rawpmu_set *rawpmu_set_create(struct rawpmu_request *req, u32 flags,
				     struct rawpmu_counter *counters, unsigned int nr_counters,
				     struct rawpmu_events *events)
{
	struct rawpmu_set *set = kzalloc(sizeof(*set), GFP_KERNEL_ACCOUNT);
	int err;

	if (!set)
		return ERR_PTR(-ENOMEM);
	/* Missing hardware comes first: no permission would help then. */
	err = add_counters(req, set, flags, counters, nr_counters) ?:
	      rawpmu_set_permitted(req, set);
	if (!err)
		set->totals = alloc_percpu_gfp(struct rawpmu_totals, GFP_KERNEL_ACCOUNT);
	if (!set->totals) {
		kfree(set);
		return ERR_PTR(err ?: -ENOMEM);
	}

	*events = (struct rawpmu_events){
		.counters = counters,
		.nr_counters = keep_scheduled(counters, nr_counters),
		.nr_counts = set->nr_counts,
		.unchecked = flags & RAWPMU_COUNT_UNCHECKED,
		.uniform = flags & RAWPMU_COUNT_RDPMC,
	};
	return set;
}

void rawpmu_set_free(struct rawpmu_set *set)
{
	if (!set)
		return;
	free_percpu(set->totals);
	kfree(set);
}
