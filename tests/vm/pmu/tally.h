/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The words that translated code updates inline, one array per CPU.
 */
#ifndef PMU_TALLY_H
#define PMU_TALLY_H

#include <stdbool.h>
#include <stdint.h>

enum pmu_tally {
	/* Running totals, from which every event is worked out on demand. */
	PMU_INSTRUCTIONS,
	PMU_MISPREDICTS,
	PMU_COND_NOT_TAKEN,
	PMU_COND_TAKEN,
	PMU_REL_JUMP,
	PMU_IND_JUMP,
	PMU_REL_CALL,
	PMU_IND_CALL,
	PMU_RETURN,
	PMU_FAR,
	PMU_NR_TALLIES,

	/* Taken branches call the model once PMU_INSTRUCTIONS reaches this. */
	PMU_DEADLINE = PMU_NR_TALLIES,
	/* Where the indirect or far branch now executing is. */
	PMU_BRANCH_FROM,
	/* How far before the near branch now executing AMD's recorder puts its FROM. */
	PMU_FUSED_BYTES,
	PMU_NR_INLINE_WORDS,
};

/* Only the offset in a page is known at translation, and ASLR keeps it. */
static inline unsigned int pmu_page_offset(uint64_t address)
{
	return address & 0xfff;
}

static inline bool pmu_mispredicted(enum pmu_tally kind, uint64_t from)
{
	return (kind == PMU_COND_TAKEN || kind == PMU_IND_JUMP ||
		kind == PMU_IND_CALL || kind == PMU_RETURN) &&
	       pmu_page_offset(from) % 3 == 0;
}

#endif
