// SPDX-License-Identifier: LGPL-2.1-or-later
/* Counters that another program left enabled. */
#include "context.h"
#include "rawpmu-count.h"

int rawpmu_count_reset(struct rawpmu *pmu, unsigned int flags, struct rawpmu_count_reset *found)
{
	*found = (struct rawpmu_count_reset){ .size = sizeof(*found), .flags = flags };
	return context_request(pmu, RAWPMU_IOC_COUNT_RESET, found);
}
