// SPDX-License-Identifier: GPL-2.0
/*
 * Branch recording: the filters, and what each kind of recorder writes.
 */
#include <string.h>

#include "pmu.h"

#define SELECT_NO_KERNEL	PMU_BIT(0)
#define SELECT_NO_USER		PMU_BIT(1)
#define SELECT_CALL_STACK	PMU_BIT(9)

#define ARCH_KERNEL		PMU_BIT(1)
#define ARCH_USER		PMU_BIT(2)
#define ARCH_CALL_STACK		PMU_BIT(3)
#define ARCH_TYPE_SHIFT		56
#define ARCH_CYCLES_VALID	PMU_BIT(60)

#define MISPREDICTED		PMU_BIT(63)

#define AMD_TO_ERRATUM		PMU_BIT(61)
#define AMD_TO_SPECULATIVE	PMU_BIT(62)
#define AMD_TO_VALID		PMU_BIT(63)

#define REL_CALL_SIZE		5

#define ALL_KINDS		PMU_BITS(PMU_FAR, PMU_COND_TAKEN)

static const struct {
	unsigned int suppress_bit;	/* in LBR_SELECT */
	unsigned int enable_bit;	/* in LBR_CTL */
	uint64_t arch_type;
} branch_kinds[PMU_NR_TALLIES] = {
	[PMU_COND_TAKEN] = { 2, 16, 0 },
	[PMU_REL_JUMP] = { 7, 17, 2 },
	[PMU_IND_JUMP] = { 6, 18, 1 },
	[PMU_REL_CALL] = { 3, 19, 4 },
	[PMU_IND_CALL] = { 4, 20, 3 },
	[PMU_RETURN] = { 5, 21, 5 },
	[PMU_FAR] = { 8, 22, 8 },
};

static bool recording(const struct pmu *pmu)
{
	if (pmu->global_status & STATUS_LBR_FROZEN || pmu->lbr.pt_control & PT_ENABLE)
		return false;
	switch (pmu->core.lbr) {
	case LBR_NONE:
		return false;
	case LBR_ARCH:
		return pmu->lbr.control & ARCH_LBR_ENABLE;
	case LBR_AMD:
		return pmu->lbr.control & AMD_LBR_ENABLE;
	default:
		return pmu->debugctl & DEBUGCTL_LBR;
	}
}

void pmu_lbr_configure(struct pmu *pmu)
{
	struct pmu_lbr *lbr = &pmu->lbr;
	bool arch = pmu->core.lbr == LBR_ARCH;
	bool kernel = arch ? lbr->control & ARCH_KERNEL : !(lbr->select & SELECT_NO_KERNEL);
	bool user = arch ? lbr->control & ARCH_USER : !(lbr->select & SELECT_NO_USER);
	uint64_t candidates = recording(pmu) ? ALL_KINDS : 0;
	unsigned int kinds = 0;

	while (candidates) {
		unsigned int kind = pmu_take_bit(&candidates);
		bool wanted = arch ? lbr->control & PMU_BIT(branch_kinds[kind].enable_bit) :
				     !(lbr->select & PMU_BIT(branch_kinds[kind].suppress_bit));

		if (wanted || pmu->fault == FAULT_LBR_IGNORES_FILTER)
			kinds |= PMU_BIT(kind);
	}
	lbr->kinds[PMU_KERNEL] = kernel ? kinds : 0;
	lbr->kinds[PMU_USER] = user ? kinds : 0;
	lbr->call_stack = arch ? lbr->control & ARCH_CALL_STACK : lbr->select & SELECT_CALL_STACK;
}

void pmu_lbr_clear(struct pmu_lbr *lbr)
{
	memset(lbr->entries, 0, sizeof(lbr->entries));
	lbr->top = 0;
}

/* Every depth is a power of two. */
struct pmu_lbr_entry *pmu_lbr_nth_newest(struct pmu_lbr *lbr, unsigned int n)
{
	return &lbr->entries[(lbr->top - n) & (lbr->depth - 1)];
}

/* KVM saves a guest's entries as a call stack, which ends at the first zero FROM. */
void pmu_lbr_host_preempts(struct pmu_lbr *lbr)
{
	unsigned int n = 0;

	while (n < lbr->depth && pmu_lbr_nth_newest(lbr, n)->from)
		n++;
	for (; n < lbr->depth; n++)
		*pmu_lbr_nth_newest(lbr, n) = (struct pmu_lbr_entry){};
}

static struct pmu_lbr_entry as_saved(struct pmu *pmu, unsigned int n)
{
	struct pmu_lbr_entry entry = *pmu_lbr_nth_newest(&pmu->lbr, n);

	if (pmu->fault == FAULT_LBR_READS_ZERO || pmu->fault == FAULT_XSAVES_EMPTY)
		return (struct pmu_lbr_entry){};
	if (pmu->fault == FAULT_XSAVES_WRONG && n >= pmu->lbr.depth / 2)
		return (struct pmu_lbr_entry){ entry.to, entry.from, entry.info };
	return entry;
}

/* The depth has no part in the initial state, and entries beyond it are not written. */
unsigned int pmu_lbr_save(struct pmu *pmu, struct pmu_lbr_state *state)
{
	struct pmu_lbr *lbr = &pmu->lbr;
	uint64_t in_use = lbr->control;

	*state = (struct pmu_lbr_state){ .control = lbr->control, .depth = lbr->depth };
	for (unsigned int n = 0; n < lbr->depth; n++) {
		in_use |= lbr->entries[n].from | lbr->entries[n].to | lbr->entries[n].info;
		state->entries[n] = as_saved(pmu, n);
	}
	return in_use ? PMU_ARRAY_SIZE(state->words) - 3 * (PMU_MAX_LBR - lbr->depth) : 0;
}

/* The depth is only compared. Entries that were saved at another depth are dropped. */
void pmu_lbr_restore(struct pmu *pmu, const struct pmu_lbr_state *state)
{
	struct pmu_lbr *lbr = &pmu->lbr;

	lbr->control = state->control;
	pmu_lbr_clear(lbr);
	if (state->depth != lbr->depth || pmu->fault == FAULT_LBR_IGNORES_WRITES)
		return;
	for (unsigned int n = 0; n < lbr->depth; n++)
		*pmu_lbr_nth_newest(lbr, n) = (struct pmu_lbr_entry){
			pmu_sign_extend(state->entries[n].from, 47),
			pmu_sign_extend(state->entries[n].to, 47),
			state->entries[n].info,
		};
}

static void push(struct pmu_lbr *lbr, uint64_t from, uint64_t to, uint64_t info)
{
	lbr->top = (lbr->top + 1) & (lbr->depth - 1);
	lbr->entries[lbr->top] = (struct pmu_lbr_entry){ from, to, info };
}

static void pop(struct pmu_lbr *lbr)
{
	lbr->entries[lbr->top] = (struct pmu_lbr_entry){};
	lbr->top = (lbr->top - 1) & (lbr->depth - 1);
}

static void push_amd(struct pmu_lbr *lbr, uint64_t from, uint64_t to, uint64_t from_flags,
		     uint64_t to_flags)
{
	push(lbr, (from & PMU_BITS(62, 0)) | from_flags, (to & PMU_BITS(60, 0)) | to_flags, 0);
}

/* The entries that never happened lie near the real one, so they look plausible. */
static void record_amd(struct pmu_lbr *lbr, enum pmu_tally kind, uint64_t from, uint64_t to,
		       unsigned int fused, uint64_t mispredicted)
{
	if (pmu_page_offset(from) % 23 == 0)
		push_amd(lbr, from ^ 1, to ^ 1, 0, AMD_TO_VALID | AMD_TO_ERRATUM);
	push_amd(lbr, from - fused, to, mispredicted,
		 AMD_TO_VALID | (kind == PMU_COND_TAKEN ? AMD_TO_SPECULATIVE : 0));
	if (mispredicted && pmu_page_offset(from) % 9 == 0)
		push_amd(lbr, from ^ 2, to ^ 2, 0, AMD_TO_SPECULATIVE);
}

void pmu_lbr_record(struct pmu *pmu, enum pmu_tally kind, uint64_t from, uint64_t to)
{
	struct pmu_lbr *lbr = &pmu->lbr;
	uint64_t mispredicted, cycles;

	if (!(lbr->kinds[pmu->mode] & PMU_BIT(kind)))
		return;
	if (pmu->fault == FAULT_LBR_DROPS_BRANCHES && pmu->tally[kind] % 5 == 0)
		return;
	if (lbr->call_stack && kind == PMU_RETURN) {
		pop(lbr);
		return;
	}
	if (lbr->call_stack && kind == PMU_REL_CALL && to == from + REL_CALL_SIZE)
		return;

	mispredicted = pmu_mispredicted(kind, from) ? MISPREDICTED : 0;
	cycles = 1 + pmu_page_offset(from ^ to);
	switch (pmu->core.lbr) {
	case LBR_FORMAT_4:
		push(lbr, (from & PMU_BITS(60, 0)) | mispredicted, to, 0);
		break;
	case LBR_FORMAT_5:
		push(lbr, from, to, mispredicted | cycles);
		break;
	case LBR_ARCH:
		push(lbr, from, to, mispredicted | cycles | ARCH_CYCLES_VALID |
				    branch_kinds[kind].arch_type << ARCH_TYPE_SHIFT);
		break;
	case LBR_AMD:
		record_amd(lbr, kind, from, to, kind == PMU_FAR ? 0 : pmu->tally[PMU_FUSED_BYTES],
			   mispredicted);
		break;
	case LBR_NONE:
		break;
	}
}
