// SPDX-License-Identifier: GPL-2.0
/*
 * Intel's top-down metrics register. Each byte is a share of the slots in fixed
 * counter 3, in 255ths. So software must set both registers together.
 */
#include "pmu.h"

#define LEVEL_1		4

static uint64_t slots(const struct pmu *pmu)
{
	return pmu->counters[PMU_SLOTS].value;
}

void pmu_metrics_settle(struct pmu *pmu, uint64_t instructions)
{
	if (!(pmu->global_control & GLOBAL_METRICS))
		return;
	for (unsigned int i = 0; i < pmu->core.metrics; i++)
		pmu->metric_slots[i] += instructions * pmu_metric_weight(i);
}

static uint64_t share(const struct pmu *pmu, uint64_t part)
{
	return part >= slots(pmu) ? 255 : (255 * part + slots(pmu) / 2) / slots(pmu);
}

/* Level 1 is rounded as a running sum, so that its four bytes add up to 255. */
uint64_t pmu_metrics_read(const struct pmu *pmu)
{
	uint64_t value = 0, before = 0;

	for (unsigned int i = 0; slots(pmu) && i < pmu->core.metrics; i++) {
		if (i >= LEVEL_1)
			before = 0;
		value |= (share(pmu, before + pmu->metric_slots[i]) - share(pmu, before)) << 8 * i;
		before += pmu->metric_slots[i];
	}
	return value;
}

bool pmu_metrics_msr(struct pmu *pmu, struct pmu_access *access)
{
	uint64_t value = pmu_metrics_read(pmu);

	if (!pmu->core.metrics ||
	    !pmu_register(access, &value, PMU_BITS(8 * pmu->core.metrics - 1, 0)))
		return false;
	for (unsigned int i = 0; access->write && i < pmu->core.metrics; i++)
		pmu->metric_slots[i] = (value >> 8 * i & 0xff) * slots(pmu) / 255;
	return true;
}
