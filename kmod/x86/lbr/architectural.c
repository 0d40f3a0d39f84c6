// SPDX-License-Identifier: GPL-2.0
/* Intel's Architectural LBR, which CPUID describes for each core type. */
#include <asm/processor.h>

#include "lbr.h"

#define LEAF_LBR		0x1c
#define EAX_IDLE_MAY_CLEAR	BIT(30)
#define EBX_PRIVILEGE_FILTER	BIT(0)
#define EBX_KIND_FILTER		BIT(1)
#define EBX_CALL_STACK		BIT(2)
#define ECX_MISPREDICT		BIT(0)
#define ECX_CYCLES		BIT(1)

/* LBR_CTL. Each bit enables its kind of branch. */
#define CTL_ENABLE		BIT(0)
#define CTL_KERNEL		BIT(1)
#define CTL_USER		BIT(2)
#define CTL_CALL_STACK		BIT(3)
#define CTL_COND		BIT(16)
#define CTL_JUMP		BIT(17)
#define CTL_IND_JUMP		BIT(18)
#define CTL_CALL		BIT(19)
#define CTL_IND_CALL		BIT(20)
#define CTL_RETURN		BIT(21)

#define INFO_CYCLES_VALID	BIT_ULL(60)

static const char *describe_leaf(struct rawpmu_lbr *lbr, u32 eax, u32 ebx, u32 ecx)
{
	if (!(ebx & EBX_PRIVILEGE_FILTER) || !(ebx & EBX_KIND_FILTER))
		return "this CPU's branch recorder (LBR) cannot filter by privilege and kind";

	lbr->has_info = true;
	lbr->perf_freezes = true;
	lbr->perf_expects_wipes = eax & EAX_IDLE_MAY_CLEAR;
	lbr->filters = RAWPMU_LBR_BASIC_FILTERS |
		       (ebx & EBX_CALL_STACK ? RAWPMU_BRANCH_CALL_STACK : 0);
	lbr->timing = (ecx & ECX_MISPREDICT ? RAWPMU_TIMING_CAP_MISPREDICT : 0) |
		      (ecx & ECX_CYCLES ? RAWPMU_TIMING_CAP_CYCLES : 0);
	return NULL;
}

static const char *describe(struct rawpmu_lbr *lbr)
{
	u32 eax, ebx, ecx, edx;
	u64 depth;

	/* Reset and perf both choose the greatest depth, so take it as it is. */
	if (cpuid_eax(0) < LEAF_LBR || rawpmu_rdmsr_safe(MSR_ARCH_LBR_DEPTH, &depth) || !depth)
		return rawpmu_lbr_absent();
	lbr->depth = depth;
	cpuid_count(LEAF_LBR, 0, &eax, &ebx, &ecx, &edx);
	return describe_leaf(lbr, eax, ebx, ecx);
}

static u64 encode_filter(u32 filter)
{
	if (filter & RAWPMU_BRANCH_CALL_STACK)
		return CTL_USER | CTL_CALL_STACK | CTL_CALL | CTL_IND_CALL | CTL_RETURN;

	return (filter & RAWPMU_BRANCH_KERNEL ? CTL_KERNEL : 0) |
	       (filter & RAWPMU_BRANCH_USER ? CTL_USER : 0) |
	       (filter & RAWPMU_BRANCH_COND ? CTL_COND : 0) |
	       (filter & RAWPMU_BRANCH_JUMP ? CTL_JUMP : 0) |
	       (filter & RAWPMU_BRANCH_IND_JUMP ? CTL_IND_JUMP : 0) |
	       (filter & RAWPMU_BRANCH_CALL ? CTL_CALL : 0) |
	       (filter & RAWPMU_BRANCH_IND_CALL ? CTL_IND_CALL : 0) |
	       (filter & RAWPMU_BRANCH_RETURN ? CTL_RETURN : 0);
}

static struct rawpmu_timing decode_timing(const struct rawpmu_lbr *lbr,
					  const struct rawpmu_lbr_entry *entry)
{
	struct rawpmu_timing timing = { .flags = rawpmu_lbr_transaction(entry->info) };

	if (lbr->timing & RAWPMU_TIMING_CAP_MISPREDICT)
		timing.flags |= rawpmu_lbr_prediction(entry->info);
	if (lbr->timing & RAWPMU_TIMING_CAP_CYCLES && entry->info & INFO_CYCLES_VALID)
		timing.cycles = lower_16_bits(entry->info);
	return timing;
}

static void wipe(const struct rawpmu_lbr *lbr)
{
	rawpmu_wrmsr(MSR_ARCH_LBR_DEPTH, lbr->depth);
}

/* A zero FROM makes perf restore its own entries. Where it does not look, leave none of ours. */
static void hand_back(const struct rawpmu_lbr *lbr, unsigned int found_top, u64 found_filter)
{
	if (lbr->perf_expects_wipes)
		rawpmu_wrmsr(MSR_ARCH_LBR_FROM_0, 0);
	else
		wipe(lbr);
}

const struct rawpmu_lbr_ops rawpmu_lbr_arch = {
	.kind = RAWPMU_RECORDER_INTEL_ARCH,
	.enable_msr = MSR_ARCH_LBR_CTL,
	.enable_bit = CTL_ENABLE,
	/* perf zeroes the register when it is done. A debug trap leaves the filter. */
	.busy_bits = ~0ULL,
	.filter_msr = MSR_ARCH_LBR_CTL,
	.call_stack_bit = CTL_CALL_STACK,
	.from_msr = MSR_ARCH_LBR_FROM_0,
	.to_msr = MSR_ARCH_LBR_TO_0,
	.info_msr = MSR_ARCH_LBR_INFO_0,
	.step = 1,
	.describe = describe,
	.encode_filter = encode_filter,
	.decode_timing = decode_timing,
	.wipe = wipe,
	.hand_back = hand_back,
};
