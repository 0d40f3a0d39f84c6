// SPDX-License-Identifier: GPL-2.0
/* Intel's model-specific LBR, from Sandy Bridge to Rocket Lake and Tremont. */
#include <linux/moduleparam.h>
#include <asm/cpufeature.h>

#include "intel/table.h"
#include "lbr.h"

/* LBR_SELECT. Each bit but the last suppresses its kind of branch. */
#define SELECT_KERNEL		BIT(0)
#define SELECT_USER		BIT(1)
#define SELECT_COND		BIT(2)
#define SELECT_CALL		BIT(3)
#define SELECT_IND_CALL		BIT(4)
#define SELECT_RETURN		BIT(5)
#define SELECT_IND_JUMP		BIT(6)
#define SELECT_JUMP		BIT(7)
#define SELECT_FAR		BIT(8)
#define SELECT_CALL_STACK	BIT(9)

#define FORMAT_MASK		GENMASK(5, 0)

/* Where an entry's flags and cycles are. */
enum format {
	FORMAT_FROM_MISPREDICT = 3,
	FORMAT_FROM_FLAGS,
	FORMAT_INFO,
	FORMAT_TO_CYCLES,
	FORMAT_INFO_NO_TSX,
};

static unsigned int lbr_depth;
module_param(lbr_depth, uint, 0444);
MODULE_PARM_DESC(lbr_depth, "Entries (16 or 32) in the legacy LBR of an unlisted Intel model");

static const char *describe_format(struct rawpmu_lbr *lbr, unsigned int format)
{
	if (format < FORMAT_FROM_MISPREDICT || format > FORMAT_INFO_NO_TSX)
		return rawpmu_lbr_absent();

	lbr->format = format;
	lbr->has_info = format == FORMAT_INFO || format == FORMAT_INFO_NO_TSX;
	lbr->perf_freezes = true;
	lbr->filters = RAWPMU_LBR_BASIC_FILTERS;
	if (format >= FORMAT_FROM_FLAGS)
		lbr->filters |= RAWPMU_BRANCH_CALL_STACK;
	lbr->timing = RAWPMU_TIMING_CAP_MISPREDICT;
	if (format >= FORMAT_INFO)
		lbr->timing |= RAWPMU_TIMING_CAP_CYCLES;
	if (format == FORMAT_TO_CYCLES)
		lbr->address_bits = 48;
	return NULL;
}

static const char *describe(struct rawpmu_lbr *lbr)
{
	/* CPUID does not say, and probing cannot: the next MSR may be something else. */
	unsigned int depth = intel_core_of(boot_cpu_data.x86, boot_cpu_data.x86_model, 0)->lbr_depth;
	const char *absence;
	u64 capabilities;

	if (!boot_cpu_has(X86_FEATURE_PDCM) ||
	    rawpmu_rdmsr_safe(MSR_IA32_PERF_CAPABILITIES, &capabilities))
		return rawpmu_lbr_absent();
	absence = describe_format(lbr, capabilities & FORMAT_MASK);
	if (absence)
		return absence;

	depth = lbr_depth ?: depth;
	if (!depth)
		return "the depth of this CPU model's branch recorder (LBR) is not known: give it as the module parameter lbr_depth";
	if (depth != 16 && depth != 32)
		return "the module parameter lbr_depth is neither 16 nor 32";
	lbr->depth = depth;
	return NULL;
}

u64 rawpmu_lbr_encode_select(u32 filter)
{
	if (filter & RAWPMU_BRANCH_CALL_STACK)
		filter |= RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL | RAWPMU_BRANCH_RETURN;

	return (filter & RAWPMU_BRANCH_KERNEL ? 0 : SELECT_KERNEL) |
	       (filter & RAWPMU_BRANCH_USER ? 0 : SELECT_USER) |
	       (filter & RAWPMU_BRANCH_COND ? 0 : SELECT_COND) |
	       (filter & RAWPMU_BRANCH_CALL ? 0 : SELECT_CALL) |
	       (filter & RAWPMU_BRANCH_IND_CALL ? 0 : SELECT_IND_CALL) |
	       (filter & RAWPMU_BRANCH_RETURN ? 0 : SELECT_RETURN) |
	       (filter & RAWPMU_BRANCH_IND_JUMP ? 0 : SELECT_IND_JUMP) |
	       (filter & RAWPMU_BRANCH_JUMP ? 0 : SELECT_JUMP) |
	       (filter & RAWPMU_BRANCH_CALL_STACK ? SELECT_CALL_STACK : 0) | SELECT_FAR;
}

static struct rawpmu_timing decode_timing(const struct rawpmu_lbr *lbr,
					  const struct rawpmu_lbr_entry *entry)
{
	u64 flags = lbr->has_info ? entry->info : entry->from;
	struct rawpmu_timing timing = { .flags = rawpmu_lbr_prediction(flags) };

	if (lbr->format == FORMAT_FROM_FLAGS || lbr->format == FORMAT_INFO)
		timing.flags |= rawpmu_lbr_transaction(flags);
	if (lbr->has_info)
		timing.cycles = lower_16_bits(entry->info);
	else if (lbr->format == FORMAT_TO_CYCLES)
		timing.cycles = entry->to >> 48;
	return timing;
}

static void wipe(const struct rawpmu_lbr *lbr)
{
	unsigned int i;

	for (i = 0; i < lbr->depth; i++)
		rawpmu_wrmsr(MSR_LBR_NHM_FROM + i, 0);
}

/*
 * perf skips the restore of a call stack unless the entry that it left newest has
 * a zero FROM. If idle has reset TOS since, that may be any entry.
 */
static void hand_back(const struct rawpmu_lbr *lbr, unsigned int found_top, u64 found_filter)
{
	rawpmu_wrmsr(MSR_LBR_TOS, found_top);
	if (!found_top && found_filter & SELECT_CALL_STACK)
		wipe(lbr);
	else
		rawpmu_wrmsr(MSR_LBR_NHM_FROM + found_top, 0);
}

const struct rawpmu_lbr_ops rawpmu_lbr_legacy = {
	.kind = RAWPMU_RECORDER_INTEL_LEGACY,
	.enable_msr = MSR_IA32_DEBUGCTLMSR,
	.enable_bit = DEBUGCTLMSR_LBR,
	/* A freeze or a debug trap clears perf's enable bit, but not its freeze bit. */
	.busy_bits = DEBUGCTLMSR_LBR | DEBUGCTLMSR_FREEZE_LBRS_ON_PMI,
	.filter_msr = MSR_LBR_SELECT,
	.call_stack_bit = SELECT_CALL_STACK,
	.top_msr = MSR_LBR_TOS,
	.from_msr = MSR_LBR_NHM_FROM,
	.to_msr = MSR_LBR_NHM_TO,
	.info_msr = MSR_LBR_INFO_0,
	.step = -1,
	.describe = describe,
	.encode_filter = rawpmu_lbr_encode_select,
	.decode_timing = decode_timing,
	.wipe = wipe,
	.hand_back = hand_back,
};
