// SPDX-License-Identifier: GPL-2.0
/*
 * The registers of the three kinds of branch recorder.
 */
#include "pmu.h"

#define MSR_LEGACY_SELECT	0x1c8
#define MSR_LEGACY_TOS		0x1c9
#define MSR_LEGACY_FROM		0x680
#define MSR_LEGACY_TO		0x6c0
#define MSR_LEGACY_INFO		0xdc0
#define LEGACY_SELECT_BITS	PMU_BITS(9, 0)
#define LEGACY_INFO_BITS	(PMU_BITS(63, 61) | PMU_BITS(15, 0))
#define FORMAT_4_TSX_FLAGS	PMU_BITS(62, 61)

#define MSR_PT_CONTROL		0x570
#define PT_CONTROL_BITS		(PMU_BITS(13, 10) | PMU_BITS(8, 7) | PMU_BITS(3, 2) | PT_ENABLE)

#define MSR_ARCH_INFO		0x1200
#define MSR_ARCH_CONTROL	0x14ce
#define MSR_ARCH_DEPTH		0x14cf
#define MSR_ARCH_FROM		0x1500
#define MSR_ARCH_TO		0x1600

#define MSR_AMD_SELECT		0xc000010e
#define MSR_AMD_CONTROL		0xc000010f
#define MSR_AMD_PAIRS		0xc0010300
#define AMD_SELECT_BITS		PMU_BITS(8, 0)

/* A valid access to one word of an entry. A write stores "stored". */
static bool entry_word(const struct pmu *pmu, struct pmu_access *access, uint64_t *word,
		       uint64_t stored)
{
	if (!access->write)
		access->value = pmu->fault == FAULT_LBR_READS_ZERO ? 0 : *word;
	else if (pmu->fault != FAULT_LBR_IGNORES_WRITES)
		*word = stored;
	return true;
}

static bool legacy_from(const struct pmu *pmu, struct pmu_access *access, uint64_t *word)
{
	uint64_t value = access->value;

	if (pmu->core.lbr == LBR_FORMAT_5)
		return pmu_canonical(value) && entry_word(pmu, access, word, value);
	/* Without TSX its two flags read as zero, yet must be written as sign bits. */
	return pmu_canonical(pmu_sign_extend(value, 62)) &&
	       entry_word(pmu, access, word, value & ~FORMAT_4_TSX_FLAGS);
}

static bool legacy_msr(struct pmu *pmu, struct pmu_access *access)
{
	struct pmu_lbr *lbr = &pmu->lbr;
	struct pmu_lbr_entry *entry = &lbr->entries[access->msr % PMU_MAX_LBR];
	bool exists = access->msr % PMU_MAX_LBR < lbr->depth;
	uint64_t value = access->value;
	uint64_t top = lbr->top;

	switch (access->msr) {
	case MSR_LEGACY_SELECT:
		return pmu_register(access, &lbr->select, LEGACY_SELECT_BITS);
	case MSR_LEGACY_TOS:
		if (!pmu_register(access, &top, lbr->depth - 1))
			return false;
		lbr->top = top;
		return true;
	case MSR_LEGACY_FROM ... MSR_LEGACY_FROM + PMU_MAX_LBR - 1:
		return exists && legacy_from(pmu, access, &entry->from);
	case MSR_LEGACY_TO ... MSR_LEGACY_TO + PMU_MAX_LBR - 1:
		return exists && pmu_canonical(value) && entry_word(pmu, access, &entry->to, value);
	case MSR_LEGACY_INFO ... MSR_LEGACY_INFO + PMU_MAX_LBR - 1:
		return pmu->core.lbr == LBR_FORMAT_5 && !(value & ~LEGACY_INFO_BITS) &&
		       entry_word(pmu, access, &entry->info, value);
	default:
		return false;
	}
}

/* While Intel PT is on, the registers read as zero and writes are dropped. */
static bool legacy_msr_beside_pt(struct pmu *pmu, struct pmu_access *access)
{
	struct pmu_lbr *lbr = &pmu->lbr;
	bool valid = access->msr == MSR_PT_CONTROL ?
		     pmu_register(access, &lbr->pt_control, PT_CONTROL_BITS) :
		     legacy_msr(pmu, access);

	if (lbr->pt_control & PT_ENABLE) {
		pmu_lbr_clear(lbr);
		lbr->select = 0;
	}
	return valid;
}

static bool arch_depth(struct pmu *pmu, struct pmu_access *access)
{
	uint64_t depth = access->value;

	if (!access->write)
		return pmu_read_only(access, pmu->lbr.depth);
	if (!depth || depth % 8 || depth > PMU_MAX_LBR ||
	    !(pmu->core.leaf_1c_eax & PMU_BIT(depth / 8 - 1)))
		return false;
	pmu->lbr.depth = depth;
	pmu_lbr_clear(&pmu->lbr);
	return true;
}

static bool arch_msr(struct pmu *pmu, struct pmu_access *access)
{
	unsigned int n = access->msr % PMU_MAX_LBR;
	struct pmu_lbr_entry *entry = pmu_lbr_nth_newest(&pmu->lbr, n);
	uint64_t address = pmu_sign_extend(access->value, 47);
	bool exists = n < pmu->lbr.depth;

	switch (access->msr) {
	case MSR_ARCH_CONTROL:
		return pmu_register(access, &pmu->lbr.control, ARCH_LBR_CONTROL_BITS);
	case MSR_ARCH_DEPTH:
		return arch_depth(pmu, access);
	case MSR_ARCH_FROM ... MSR_ARCH_FROM + PMU_MAX_LBR - 1:
		return exists && entry_word(pmu, access, &entry->from, address);
	case MSR_ARCH_TO ... MSR_ARCH_TO + PMU_MAX_LBR - 1:
		return exists && entry_word(pmu, access, &entry->to, address);
	case MSR_ARCH_INFO ... MSR_ARCH_INFO + PMU_MAX_LBR - 1:
		return exists && entry_word(pmu, access, &entry->info, access->value);
	default:
		return false;
	}
}

static bool amd_msr(struct pmu *pmu, struct pmu_access *access)
{
	unsigned int offset = access->msr - MSR_AMD_PAIRS;
	struct pmu_lbr_entry *entry = pmu_lbr_nth_newest(&pmu->lbr, offset / 2);

	if (access->msr == MSR_AMD_SELECT)
		return pmu_register(access, &pmu->lbr.select, AMD_SELECT_BITS);
	if (access->msr == MSR_AMD_CONTROL)
		return pmu_register(access, &pmu->lbr.control, AMD_LBR_ENABLE);
	return offset / 2 < pmu->lbr.depth &&
	       entry_word(pmu, access, offset % 2 ? &entry->to : &entry->from, access->value);
}

/* A read comes with a value of zero, which passes every check. */
bool pmu_lbr_msr(struct pmu *pmu, struct pmu_access *access)
{
	switch (pmu->core.lbr) {
	case LBR_FORMAT_4:
	case LBR_FORMAT_5:
		return pmu->core.pt_excludes_lbr ? legacy_msr_beside_pt(pmu, access) :
						   legacy_msr(pmu, access);
	case LBR_ARCH:
		return arch_msr(pmu, access);
	case LBR_AMD:
		return amd_msr(pmu, access);
	default:
		return false;
	}
}
