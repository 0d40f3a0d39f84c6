// SPDX-License-Identifier: GPL-2.0
/* AMD's LbrExtV2, from Zen 4 on. */
#include <linux/bitfield.h>
#include <asm/cpufeature.h>

#include "lbr.h"

#define LEAF_PERFMON		0x80000022
#define EAX_LBR			BIT(1)
#define EAX_FREEZE		BIT(2)
#define EBX_DEPTH		GENMASK(9, 4)

/* Clear in an entry from a wrong path, or in an empty one. */
#define TO_RETIRED		BIT_ULL(63)
/* Erratum 1452: set in an entry that is no branch at all. */
#define TO_SPURIOUS		BIT_ULL(61)

static const char *describe_leaf(struct rawpmu_lbr *lbr, u32 eax, u32 ebx)
{
	lbr->depth = FIELD_GET(EBX_DEPTH, ebx);
	if (!(eax & EAX_LBR) || !lbr->depth)
		return rawpmu_lbr_absent();

	lbr->perf_freezes = eax & EAX_FREEZE;
	lbr->filters = RAWPMU_LBR_BASIC_FILTERS;
	lbr->timing = RAWPMU_TIMING_CAP_MISPREDICT;
	return NULL;
}

static const char *describe(struct rawpmu_lbr *lbr)
{
	if (boot_cpu_data.extended_cpuid_level < LEAF_PERFMON)
		return rawpmu_lbr_absent();
	return describe_leaf(lbr, cpuid_eax(LEAF_PERFMON), cpuid_ebx(LEAF_PERFMON));
}

static struct rawpmu_timing decode_timing(const struct rawpmu_lbr *lbr,
					  const struct rawpmu_lbr_entry *entry)
{
	return (struct rawpmu_timing){ .flags = rawpmu_lbr_prediction(entry->from) };
}

const struct rawpmu_lbr_ops rawpmu_lbr_amd = {
	.kind = RAWPMU_RECORDER_AMD_V2,
	.enable_msr = MSR_AMD_DBG_EXTN_CFG,
	.enable_bit = DBG_EXTN_CFG_LBRV2EN,
	.busy_bits = DBG_EXTN_CFG_LBRV2EN,
	.filter_msr = MSR_AMD64_LBR_SELECT,
	.from_msr = MSR_AMD_SAMP_BR_FROM,
	.to_msr = MSR_AMD_SAMP_BR_FROM + 1,
	.step = 2,
	.valid_mask = TO_RETIRED | TO_SPURIOUS,
	.valid_value = TO_RETIRED,
	.fuses = true,
	.describe = describe,
	.encode_filter = rawpmu_lbr_encode_select,
	.decode_timing = decode_timing,
};
