// SPDX-License-Identifier: GPL-2.0
/* Checking the events of a family that has no extra registers and no types of core. */
#include "events.h"

int rawpmu_check_plain_events(struct rawpmu_request *req, const struct rawpmu_events *events,
			      u64 valid)
{
	const struct rawpmu_counter *event;
	u32 counts = 0;

	for (event = events->counters; event < events->counters + events->nr_counters; event++) {
		if (event->config1 || event->second_code ||
		    event->flags & (RAWPMU_COUNTER_OFFCORE | RAWPMU_COUNTER_FRONTEND))
			return rawpmu_refuse(req, -EOPNOTSUPP,
					     "only x86 has offcore and front-end registers");
		if (event->core_type)
			return rawpmu_refuse(req, -ENODEV,
					     "event %#llx is for core type %#x, which only x86 has",
					     event->config, event->core_type);
		if (event->config & ~valid)
			return rawpmu_refuse(req, -EINVAL, "event %#llx has the reserved bits %#llx",
					     event->config, event->config & ~valid);
		if (counts & BIT(event->count))
			return rawpmu_refuse(req, -EINVAL, "count %u has two events", event->count);
		counts |= BIT(event->count);
	}
	return 0;
}
