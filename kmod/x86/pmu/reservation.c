// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's reservation of the event selectors: one advisory bit for each
 * counter number, whichever address names it. Taking every number that there
 * could be also covers a larger core that has yet to come online.
 */
#include <linux/perf_event.h>
#include <asm/nmi.h>
#include <asm/perf_event.h>
#include <asm/processor.h>

#include "arch.h"

#define NR_SELECTORS	INTEL_PMC_MAX_GENERIC

/* The core PMUs are "cpu", "cpu_core" and so on. BTS reserves their counters too. */
bool rawpmu_arch_perf_pmu_is_ours(const struct pmu *pmu)
{
	return (pmu->task_ctx_nr == perf_hw_context && strstarts(pmu->name, "cpu")) ||
	       !strcmp(pmu->name, "intel_bts");
}

/* 0 where the kernel keeps no such bits. */
static u32 first_selector(void)
{
	switch (boot_cpu_data.x86_vendor) {
	case X86_VENDOR_INTEL:
		return MSR_ARCH_PERFMON_EVENTSEL0;
	case X86_VENDOR_AMD:
	case X86_VENDOR_HYGON:
		return MSR_K7_EVNTSEL0;
	default:
		return 0;
	}
}

static void release_first(unsigned int count)
{
	while (first_selector() && count--)
		release_evntsel_nmi(first_selector() + count);
}

bool rawpmu_arch_reserve_pmu(void)
{
	unsigned int i;

	for (i = 0; first_selector() && i < NR_SELECTORS; i++) {
		if (!reserve_evntsel_nmi(first_selector() + i)) {
			release_first(i);
			return false;
		}
	}
	return true;
}

void rawpmu_arch_release_pmu(void)
{
	release_first(NR_SELECTORS);
}
