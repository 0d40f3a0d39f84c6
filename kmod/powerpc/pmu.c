// SPDX-License-Identifier: GPL-2.0
/* What counters a Power10 has. Every core has the same. */
#include <linux/perf_event.h>

#include "controls.h"
#include "pmu.h"

struct rawpmu_pmu {
	unsigned int isa_version;
};

static const struct rawpmu_pmu power10 = { .isa_version = 31 };

/* Each has the fixed counter that counts it, as a bit from PMC5 on. */
static const struct rawpmu_arch_event events[] = {
	{ "cycles",		RAWPMU_CODE_PMC6, BIT(1), 0, true },
	{ "instructions",	RAWPMU_CODE_PMC5, BIT(0), 1, true },
};

int __init rawpmu_arch_counters_init(void)
{
	return 0;
}

void rawpmu_arch_counters_exit(void)
{
}

int rawpmu_arch_core_kind(unsigned int cpu)
{
	return rawpmu_has_isa31() ? 0 : -1;
}

const struct rawpmu_pmu *rawpmu_arch_pmu(unsigned int kind)
{
	return !kind && rawpmu_has_isa31() ? &power10 : NULL;
}

const char *rawpmu_arch_counters_absence(void)
{
	return "the counters need a Power10 or later, and no compatibility mode";
}

void rawpmu_arch_core_info(const struct rawpmu_pmu *pmu, struct rawpmu_core_info *info)
{
	info->vendor = RAWPMU_VENDOR_IBM;
	info->version = pmu->isa_version;
	info->general = RAWPMU_PMCS_GENERAL;
	info->general_width = BITS_PER_TYPE(u32);
	info->fixed = RAWPMU_PMCS_FIXED >> RAWPMU_NR_GENERAL;
	info->fixed_width = BITS_PER_TYPE(u32);
	info->nr_events = ARRAY_SIZE(events);
	memcpy(info->events, events, sizeof(events));
}

void rawpmu_arch_unit_name(u64 unit, char *name, size_t size)
{
	strscpy(name, "the set of counters", size);
}

bool rawpmu_arch_perf_pmu_is_ours(const struct pmu *pmu)
{
	return !strcmp(pmu->name, "cpu");
}

/* controls.c says why there is nothing to reserve. The claim finds that it is only advisory. */
bool rawpmu_arch_reserve_pmu(void)
{
	return true;
}

void rawpmu_arch_release_pmu(void)
{
}
