// SPDX-License-Identifier: GPL-2.0
/*
 * The registers of AMD's counters: legacy, PerfCtrCore and PerfMonV2.
 */
#include "pmu.h"

#define MSR_PREFETCH		0xc0000108
#define MSR_STATUS		0xc0000300
#define MSR_CONTROL		0xc0000301
#define MSR_STATUS_CLEAR	0xc0000302
#define MSR_STATUS_SET		0xc0000303
#define MSR_LEGACY_SELECTOR	0xc0010000
#define MSR_LEGACY_COUNTER	0xc0010004
#define MSR_CORE_PAIRS		0xc0010200

#define LEGACY_COUNTERS		4

static bool selector(struct pmu *pmu, struct pmu_access *access, unsigned int n)
{
	return pmu_has_counter(pmu, n) &&
	       pmu_register(access, &pmu->counters[n].selector, pmu->core.selector_bits);
}

static bool counter(struct pmu *pmu, struct pmu_access *access, unsigned int n)
{
	access->value &= PMU_COUNTER_MASK;
	return pmu_has_counter(pmu, n) &&
	       pmu_register(access, &pmu->counters[n].value, PMU_COUNTER_MASK);
}

static bool core_pair(struct pmu *pmu, struct pmu_access *access)
{
	unsigned int offset = access->msr - MSR_CORE_PAIRS;

	return offset % 2 ? counter(pmu, access, offset / 2) : selector(pmu, access, offset / 2);
}

static bool global_register(struct pmu *pmu, struct pmu_access *access)
{
	uint64_t bits = 0;

	if (access->msr == MSR_STATUS)
		return pmu_read_only(access, pmu->global_status);
	if (access->msr == MSR_CONTROL)
		return pmu_register(access, &pmu->global_control, pmu->core.counters);

	/* Reserved bits do not fault here: Linux writes an inverted mask. */
	pmu_register(access, &bits, ~0ULL);
	if (access->msr == MSR_STATUS_CLEAR)
		pmu->global_status &= ~bits;
	else
		pmu->global_status |= bits & pmu->core.counters;
	return true;
}

bool pmu_amd_msr(struct pmu *pmu, struct pmu_access *access)
{
	uint32_t msr = access->msr;

	switch (msr) {
	case MSR_LEGACY_SELECTOR ... MSR_LEGACY_SELECTOR + LEGACY_COUNTERS - 1:
		return selector(pmu, access, msr - MSR_LEGACY_SELECTOR);
	case MSR_LEGACY_COUNTER ... MSR_LEGACY_COUNTER + LEGACY_COUNTERS - 1:
		return counter(pmu, access, msr - MSR_LEGACY_COUNTER);
	case MSR_CORE_PAIRS ... MSR_CORE_PAIRS + 2 * PMU_MAX_GENERAL - 1:
		return pmu->core.version >= AMD_PERFCTR_CORE && core_pair(pmu, access);
	case MSR_STATUS ... MSR_STATUS_SET:
		return pmu->core.version >= AMD_PERFMON_V2 && global_register(pmu, access);
	case MSR_PREFETCH:
		return pmu_extra_register(pmu, access, EXTRA_PREFETCH);
	default:
		return false;
	}
}
