// SPDX-License-Identifier: GPL-2.0
/*
 * Adds the PMU to what QEMU's CPUID answers.
 */
#include <string.h>

#include "pmu.h"

enum { EAX, EBX, ECX, EDX };

#define LEAF_1_ECX_PDCM			PMU_BIT(15)
#define LEAF_6_ECX_APERF_MPERF		PMU_BIT(0)
#define LEAF_7_EBX_PT			PMU_BIT(25)
#define LEAF_7_EDX_HYBRID		PMU_BIT(15)
#define LEAF_7_EDX_ARCH_LBR		PMU_BIT(19)
#define LEAF_7_1_EAX_PERFMON_EXT	PMU_BIT(8)
#define LEAF_D_1_EAX_XSAVES		PMU_BIT(3)
#define LEAF_D_ECX_SUPERVISOR		PMU_BIT(0)
#define LEAF_1C_ALL_FILTERS		0x7
#define LEAF_1C_ALL_INFO		0x7
#define LEAF_23_EBX_UMASK_2		PMU_BIT(0)
#define LEAF_23_EBX_EQUAL		PMU_BIT(1)
#define AMD_1_ECX_PERFCTR_CORE		PMU_BIT(23)
#define AMD_7_EDX_RAPL			PMU_BIT(14)
#define AMD_21_EAX_PREFETCH_CONTROL	PMU_BIT(13)
#define AMD_22_EAX_PERFMON_V2		PMU_BIT(0)
#define AMD_22_EAX_LBR			PMU_BIT(1)
#define AMD_22_EAX_FREEZE		PMU_BIT(2)

static void structured_features(const struct pmu_core *core, uint32_t subleaf, uint32_t regs[4])
{
	if (subleaf == 0) {
		if (core->pt_excludes_lbr)
			regs[EBX] |= LEAF_7_EBX_PT;
		if (core->leaf_1a_eax)
			regs[EDX] |= LEAF_7_EDX_HYBRID;
		if (core->lbr == LBR_ARCH)
			regs[EDX] |= LEAF_7_EDX_ARCH_LBR;
		if (core->leaf_23_events && !regs[EAX])
			regs[EAX] = 1;
	} else if (subleaf == 1 && core->leaf_23_events) {
		regs[EAX] |= LEAF_7_1_EAX_PERFMON_EXT;
	}
}

static void state_components(uint32_t subleaf, uint32_t regs[4])
{
	if (subleaf == 1) {
		regs[EAX] |= LEAF_D_1_EAX_XSAVES;
		regs[ECX] = XSS_LBR;
	} else if (subleaf == __builtin_ctzll(XSS_LBR)) {
		regs[EAX] = sizeof(struct pmu_lbr_state);
		regs[ECX] = LEAF_D_ECX_SUPERVISOR;
	}
}

static void perfmon_extension(const struct pmu_core *core, uint32_t subleaf, uint32_t regs[4])
{
	switch (subleaf) {
	case 0:
		regs[EAX] = PMU_BIT(0) | PMU_BIT(1) | PMU_BIT(3);
		regs[EBX] = (core->selector_bits & SELECTOR_UMASK_2 ? LEAF_23_EBX_UMASK_2 : 0) |
			    (core->selector_bits & SELECTOR_EQUAL ? LEAF_23_EBX_EQUAL : 0);
		break;
	case 1:
		regs[EAX] = (uint32_t)core->counters;
		regs[EBX] = core->counters >> PMU_FIRST_FIXED;
		break;
	case 3:
		regs[EAX] = core->leaf_23_events;
		break;
	}
}

static void intel_cpuid(const struct pmu_core *core, uint32_t leaf, uint32_t subleaf,
			uint32_t regs[4])
{
	switch (leaf) {
	case 0x1:
		regs[ECX] |= LEAF_1_ECX_PDCM;
		break;
	case 0x7:
		structured_features(core, subleaf, regs);
		break;
	case 0xa:
		memcpy(regs, core->leaf_0a, sizeof(core->leaf_0a));
		break;
	case 0xd:
		if (core->xsaves)
			state_components(subleaf, regs);
		break;
	case 0x1a:
		if (core->leaf_1a_eax)
			regs[EAX] = core->leaf_1a_eax;
		break;
	case 0x1c:
		if (core->lbr != LBR_ARCH)
			break;
		regs[EAX] = core->leaf_1c_eax;
		regs[EBX] = LEAF_1C_ALL_FILTERS;
		regs[ECX] = LEAF_1C_ALL_INFO;
		regs[EDX] = 0;
		break;
	case 0x23:
		if (core->leaf_23_events)
			perfmon_extension(core, subleaf, regs);
		break;
	}
}

static void amd_cpuid(const struct pmu_core *core, uint32_t leaf, uint32_t regs[4])
{
	switch (leaf) {
	case 0x80000001:
		if (core->version >= AMD_PERFCTR_CORE)
			regs[ECX] |= AMD_1_ECX_PERFCTR_CORE;
		break;
	case 0x80000007:
		regs[EDX] |= AMD_7_EDX_RAPL;
		break;
	case 0x80000021:
		if (core->extra_bits[EXTRA_PREFETCH])
			regs[EAX] |= AMD_21_EAX_PREFETCH_CONTROL;
		break;
	case 0x80000022:
		if (core->version < AMD_PERFMON_V2)
			break;
		regs[EAX] = AMD_22_EAX_PERFMON_V2 | AMD_22_EAX_LBR |
			    (core->lbr_freezes ? AMD_22_EAX_FREEZE : 0);
		regs[EBX] = core->lbr_depth << 4 | __builtin_popcountll(core->counters);
		break;
	}
}

void pmu_cpuid(const struct pmu_core *core, uint32_t leaf, uint32_t subleaf, uint32_t regs[4])
{
	if (leaf == 0x6 && core->vendor != PMU_NONE)
		regs[ECX] |= LEAF_6_ECX_APERF_MPERF;
	if (core->vendor == PMU_INTEL)
		intel_cpuid(core, leaf, subleaf, regs);
	else if (core->vendor == PMU_AMD)
		amd_cpuid(core, leaf, regs);
}
