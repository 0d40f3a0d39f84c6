// SPDX-License-Identifier: GPL-2.0
/* Giving each event a counter. Any counter counts any event. No hardware is touched. */
#include <asm/virt.h>

#include "generic/events.h"
#include "pmu.h"

/* It counts the overflows of the counter before it, and we choose the counters. */
#define EVENT_CHAIN	0x1e

/* With VHE the kernel runs at EL2, and EL1 is its guests'. */
static u32 filter_of(u32 flags)
{
	u32 filter = flags & RAWPMU_COUNTER_USER ? 0 : TYPE_NO_EL0;

	if (!(flags & RAWPMU_COUNTER_KERNEL))
		return filter | TYPE_NO_EL1;
	return is_kernel_in_hyp_mode() ? filter | TYPE_NO_EL1 | TYPE_EL2 : filter;
}

/* An event that the CPU lacks would count nothing, and say nothing. */
static int check_events(struct rawpmu_request *req, const struct rawpmu_events *events,
			const struct rawpmu_pmu *pmu)
{
	int err = rawpmu_check_plain_events(req, events, rawpmu_pmu_event_bits(pmu));
	unsigned int i;

	for (i = 0; !err && !events->unchecked && i < events->nr_counters; i++) {
		u64 config = events->counters[i].config;

		if (config == EVENT_CHAIN)
			err = rawpmu_refuse(req, -EINVAL,
					    "event %#llx only chains two counters, and counts already have 64 bits",
					    config);
		else if (!rawpmu_pmu_may_have(pmu, config))
			err = rawpmu_refuse(req, -EOPNOTSUPP,
					    "this CPU does not count event %#llx: its ID registers do not list it",
					    config);
	}
	return err;
}

static int assign(struct rawpmu_request *req, const struct rawpmu_events *events, u64 avoid,
		  struct rawpmu_schedule *schedule)
{
	u64 free = schedule->pmu->counters & ~avoid;
	unsigned int i;

	if (hweight64(free) < events->nr_counters)
		return rawpmu_refuse(req, -ENOSPC,
				     "only %u of the %u events fit on the counters at once",
				     (unsigned int)hweight64(free), events->nr_counters);

	*schedule = (struct rawpmu_schedule){ .pmu = schedule->pmu, .controls = RAWPMU_UNITS_GLOBAL };
	for (i = 0; i < events->nr_counters; i++) {
		const struct rawpmu_counter *event = &events->counters[i];
		unsigned int counter = __ffs64(free & ~schedule->units);

		schedule->units |= BIT_ULL(counter);
		schedule->counts |= BIT(event->count);
		schedule->arch.types[counter] = event->config | filter_of(event->flags);
		schedule->arch.counts[counter] = event->count;
	}
	return 0;
}

int rawpmu_arch_schedule(struct rawpmu_request *req, const struct rawpmu_events *events, u64 avoid,
			 struct rawpmu_schedule *schedules)
{
	struct rawpmu_schedule *schedule;
	int err = 0;

	for (schedule = schedules; !err && schedule < schedules + RAWPMU_MAX_CORE_KINDS; schedule++) {
		if (schedule->pmu)
			err = check_events(req, events, schedule->pmu) ?:
			      assign(req, events, avoid, schedule);
	}
	return err;
}
