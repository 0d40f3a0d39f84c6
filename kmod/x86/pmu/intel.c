// SPDX-License-Identifier: GPL-2.0
/* Intel's architectural counters, perfmon v1 to v6, as CPUID describes them. */
#include <linux/bitfield.h>
#include <linux/kernel.h>
#include <asm/msr-index.h>

#include "vendor.h"

#define LEAF7_EBX_RTM		BIT(11)
#define LEAF7_EBX_TSX		(BIT(4) | LEAF7_EBX_RTM)
#define LEAF7_EDX_ALWAYS_ABORT	BIT(11)
#define LEAF7_EDX_FORCE_ABORT	BIT(13)
#define LEAF7_1_EAX_EXTENSION	BIT(8)
#define LEAFA_EAX_VERSION	GENMASK(7, 0)
#define LEAFA_EAX_COUNT		GENMASK(15, 8)
#define LEAFA_EAX_WIDTH		GENMASK(23, 16)
#define LEAFA_EAX_EVENTS	GENMASK(31, 24)
#define LEAFA_EDX_COUNT		GENMASK(4, 0)
#define LEAFA_EDX_WIDTH		GENMASK(12, 5)
#define LEAFA_EDX_NO_ANY_THREAD	BIT(15)
#define LEAF23_EAX_COUNTERS	BIT(1)
#define LEAF23_EAX_EVENTS	BIT(3)
#define LEAF23_EBX_UMASK2	BIT(0)
#define LEAF23_EBX_EQUAL	BIT(1)
#define CAPABILITY_FULL_WRITES	BIT(13)

/* Everything in the low half but pin control and AnyThread. */
#define SELECT_BASIC		(GENMASK_ULL(31, 0) & ~(BIT_ULL(19) | RAWPMU_SELECT_ANY_THREAD))
#define SELECT_EQUAL		BIT_ULL(36)
#define SELECT_UMASK2		GENMASK_ULL(47, 40)

#define SELECTOR_0		0x186
#define COUNTER_0		0xc1
#define FULL_COUNTER_0		0x4c1
#define FIXED_0			0x309
#define V6_COUNTER_0		0x1900
#define V6_SELECTOR_0		0x1901
#define V6_FIXED_0		0x1980
#define V6_STRIDE		4

/* No more have an address from before v6. Arrow Lake-H, with v5, uses them all. */
#define OLD_GENERAL		10
#define OLD_FIXED		7

/* In the order of CPUID's bits. */
static const struct rawpmu_arch_event_def events[] = {
	{ "cycles",			INTEL_CODE_CYCLES },
	{ "instructions",		INTEL_CODE_INSTRUCTIONS },
	{ "bus-cycles",			INTEL_CODE_BUS_CYCLES },
	{ "cache-references",		INTEL_CODE_CACHE_REFERENCES },
	{ "cache-misses",		INTEL_CODE_CACHE_MISSES },
	{ "branches",			INTEL_CODE_BRANCHES },
	{ "branch-misses",		INTEL_CODE_BRANCH_MISSES },
	{ "slots",			INTEL_CODE_SLOTS },
	{ "topdown-be-bound",		INTEL_CODE_BACKEND_BOUND },
	{ "topdown-bad-spec",		INTEL_CODE_BAD_SPECULATION },
	{ "topdown-fe-bound",		INTEL_CODE_FRONTEND_BOUND },
	{ "topdown-retiring",		INTEL_CODE_RETIRING },
	{ "lbr-inserts",		INTEL_CODE_LBR_INSERTS },
};

static u32 lowest_bits(unsigned int count)
{
	return count < 32 ? BIT(count) - 1 : ~0U;
}

static void decode_perfmon(const struct rawpmu_leaf *leaf, struct rawpmu_pmu *pmu)
{
	pmu->general = lowest_bits(FIELD_GET(LEAFA_EAX_COUNT, leaf->eax));
	pmu->general_width = FIELD_GET(LEAFA_EAX_WIDTH, leaf->eax);
	pmu->events_listed = lowest_bits(FIELD_GET(LEAFA_EAX_EVENTS, leaf->eax));
	pmu->events_present = pmu->events_listed & ~leaf->ebx;
	pmu->selector_bits = SELECT_BASIC;
	if (pmu->version >= 2) {
		pmu->fixed = lowest_bits(FIELD_GET(LEAFA_EDX_COUNT, leaf->edx));
		pmu->fixed_width = FIELD_GET(LEAFA_EDX_WIDTH, leaf->edx);
	}
	if (pmu->version >= 3 && !(leaf->edx & LEAFA_EDX_NO_ANY_THREAD))
		pmu->selector_bits |= RAWPMU_SELECT_ANY_THREAD;
	if (pmu->version >= 5)
		pmu->fixed |= leaf->ecx;
}

/* Leaf 0x23 speaks for this very core, where 0xA gives what all cores share. */
static void decode_extension(const struct rawpmu_leaf *leaves, struct rawpmu_pmu *pmu)
{
	if (leaves[0].ebx & LEAF23_EBX_UMASK2)
		pmu->selector_bits |= SELECT_UMASK2;
	if (leaves[0].ebx & LEAF23_EBX_EQUAL)
		pmu->selector_bits |= SELECT_EQUAL;
	if (leaves[0].eax & LEAF23_EAX_COUNTERS) {
		pmu->general = leaves[1].eax;
		pmu->fixed = leaves[1].ebx;
	}
	if (leaves[0].eax & LEAF23_EAX_EVENTS) {
		pmu->events_listed = ~0U;
		pmu->events_present = leaves[3].eax;
	}
}

static void locate_registers(const struct rawpmu_cpu_identity *id, struct rawpmu_pmu *pmu)
{
	if (pmu->version >= 6) {
		pmu->full_writes = true;
		pmu->selector_msr = V6_SELECTOR_0;
		pmu->counter_msr = V6_COUNTER_0;
		pmu->stride = V6_STRIDE;
		pmu->fixed_msr = V6_FIXED_0;
		pmu->fixed_stride = V6_STRIDE;
		pmu->fixed &= lowest_bits(RAWPMU_NR_FIXED);
	} else {
		pmu->full_writes = id->capabilities & CAPABILITY_FULL_WRITES;
		pmu->selector_msr = SELECTOR_0;
		pmu->counter_msr = pmu->full_writes ? FULL_COUNTER_0 : COUNTER_0;
		pmu->stride = 1;
		pmu->fixed_msr = FIXED_0;
		pmu->fixed_stride = 1;
		pmu->general &= lowest_bits(OLD_GENERAL);
		pmu->fixed &= lowest_bits(OLD_FIXED);
	}
	if (pmu->version >= 2) {
		pmu->fixed_control_msr = MSR_CORE_PERF_FIXED_CTR_CTRL;
		pmu->global_control_msr = MSR_CORE_PERF_GLOBAL_CTRL;
		pmu->global_status_msr = MSR_CORE_PERF_GLOBAL_STATUS;
		pmu->global_clear_msr = MSR_CORE_PERF_GLOBAL_OVF_CTRL;
	}
}

/* Some Skylake microcode takes counter 3 for any transaction that it lets run. */
static bool transactions_use_counter_3(const struct rawpmu_leaf *features)
{
	return features->ebx & LEAF7_EBX_RTM && features->edx & LEAF7_EDX_FORCE_ABORT &&
	       !(features->edx & LEAF7_EDX_ALWAYS_ABORT);
}

static bool sane_width(unsigned int width)
{
	return width >= 40 && width <= 64;
}

static void describe(const struct rawpmu_cpu_identity *id, struct rawpmu_pmu *pmu)
{
	pmu->version = FIELD_GET(LEAFA_EAX_VERSION, id->perfmon.eax);
	if (!pmu->version)
		return;

	decode_perfmon(&id->perfmon, pmu);
	if (id->more_features.eax & LEAF7_1_EAX_EXTENSION)
		decode_extension(id->extension, pmu);
	if (id->features.ebx & LEAF7_EBX_TSX)
		pmu->selector_bits |= RAWPMU_SELECT_IN_TX | RAWPMU_SELECT_IN_TXCP;
	if (transactions_use_counter_3(&id->features))
		pmu->unreliable = BIT(3);
	pmu->events_listed &= lowest_bits(ARRAY_SIZE(events));
	pmu->events_present &= pmu->events_listed;

	rawpmu_pmu_intel_model(id, pmu);
	locate_registers(id, pmu);
	if (!sane_width(pmu->general_width))
		pmu->general = 0;
	if (!sane_width(pmu->fixed_width))
		pmu->fixed = 0;
}

static enum rawpmu_pmu_role alias(const struct rawpmu_pmu *pmu, u32 msr, unsigned int *counter)
{
	bool v6 = pmu->version >= 6;

	if (rawpmu_msr_in_block(msr, SELECTOR_0, OLD_GENERAL, 1, counter) ||
	    (v6 && rawpmu_msr_in_block(msr, V6_SELECTOR_0, RAWPMU_FIRST_FIXED, V6_STRIDE, counter)))
		return RAWPMU_ROLE_SELECTOR;
	if (rawpmu_msr_in_block(msr, COUNTER_0, OLD_GENERAL, 1, counter) ||
	    (pmu->full_writes &&
	     rawpmu_msr_in_block(msr, FULL_COUNTER_0, OLD_GENERAL, 1, counter)) ||
	    (v6 && rawpmu_msr_in_block(msr, V6_COUNTER_0, RAWPMU_FIRST_FIXED, V6_STRIDE, counter)))
		return RAWPMU_ROLE_COUNTER;
	if (rawpmu_msr_in_block(msr, FIXED_0, OLD_FIXED, 1, counter) ||
	    (v6 && rawpmu_msr_in_block(msr, V6_FIXED_0, RAWPMU_NR_FIXED, V6_STRIDE, counter))) {
		*counter += RAWPMU_FIRST_FIXED;
		return RAWPMU_ROLE_COUNTER;
	}
	return RAWPMU_ROLE_NONE;
}

const struct rawpmu_pmu_vendor rawpmu_pmu_intel = {
	.describe = describe,
	.alias = alias,
	.events = events,
};
