/* SPDX-License-Identifier: GPL-2.0 */
/* What this CPU shares with a hypervisor beneath the kernel, or with the kernel's own. */
#ifndef RAWPMU_POWERPC_HYPERVISOR_H
#define RAWPMU_POWERPC_HYPERVISOR_H

#include <asm/pmc.h>

/*
 * Unless a flag asks it to keep the PMU's registers, it may replace them with older values
 * at any time. perf sets the flag while it has an event on the CPU.
 */
static inline bool rawpmu_hypervisor_drops_pmu(void)
{
#ifdef CONFIG_PPC_PSERIES
	if (firmware_has_feature(FW_FEATURE_LPAR))
		return !READ_ONCE(get_lppaca()->pmcregs_in_use);
#endif
	return false;
}

/* Without its own copy of that flag, KVM lets the host's counters run on inside a guest. */
static inline bool rawpmu_kvm_ignores_pmu(void)
{
#ifdef CONFIG_KVM_BOOK3S_HV_POSSIBLE
	return !ppc_get_pmu_inuse();
#else
	return false;
#endif
}

/* It changes whenever the hypervisor has taken this CPU away for a while. */
static inline u32 rawpmu_hypervisor_yields(void)
{
#ifdef CONFIG_PPC_PSERIES
	if (firmware_has_feature(FW_FEATURE_LPAR))
		return be32_to_cpu(READ_ONCE(get_lppaca()->yield_count));
#endif
	return 0;
}

#endif
