/* SPDX-License-Identifier: GPL-2.0 */
/* What PMUv3 has on each CPU. */
#ifndef RAWPMU_ARM64_PMU_H
#define RAWPMU_ARM64_PMU_H

#include "access.h"
#include "arch.h"

/* Values of ID_AA64DFR0_EL1.PMUVer. */
#define PMU_VERSION_3		1
#define PMU_VERSION_3_1		4	/* events have 16 bits */
#define PMU_VERSION_3_4		5	/* PMMIR_EL1 */
#define PMU_VERSION_3_5		6	/* counters have 64 bits */
#define PMU_VERSION_OWN		15	/* no PMUv3 */

/**
 * struct rawpmu_pmu - one kind of core
 * @version: a PMU_VERSION_*
 * @part: MIDR_EL1, without the variant and revision
 * @counters: a bit for each event counter
 * @common_events: as in struct rawpmu_core_info
 */
struct rawpmu_pmu {
	u32 version;
	u32 part;
	u64 counters;
	u64 common_events[2];
};

/* NULL if @cpu has no PMUv3, or has not been online since the load. */
const struct rawpmu_pmu *rawpmu_pmu_of(unsigned int cpu);

/* Finds out what this CPU has, as it comes online. */
void rawpmu_pmu_examine(void);

/* False for a common event that the ID registers do not list. They say nothing of others. */
bool rawpmu_pmu_may_have(const struct rawpmu_pmu *pmu, u64 event);

static inline const struct rawpmu_pmu *rawpmu_this_pmu(void)
{
	return rawpmu_pmu_of(smp_processor_id());
}

static inline u64 rawpmu_pmu_event_bits(const struct rawpmu_pmu *pmu)
{
	return pmu->version >= PMU_VERSION_3_1 ? GENMASK(15, 0) : GENMASK(9, 0);
}

static inline unsigned int rawpmu_pmu_width(const struct rawpmu_pmu *pmu)
{
	return pmu->version >= PMU_VERSION_3_5 ? 64 : 32;
}

#endif
