/* SPDX-License-Identifier: GPL-2.0 */
/* From a list of events to register values. Nothing here touches the hardware. */
#ifndef RAWPMU_X86_COUNTER_PLAN_H
#define RAWPMU_X86_COUNTER_PLAN_H

#include <linux/rawpmu_count.h>

#include "core/request.h"
#include "pmu.h"

/* Among the units of claim.h, the extra registers follow the counters. */
#define RAWPMU_FIRST_EXTRA	(RAWPMU_FIRST_FIXED + RAWPMU_NR_FIXED)

/* The count of a counter that only helps its neighbour. */
#define RAWPMU_NO_COUNT		U8_MAX

/**
 * struct rawpmu_assignment - one counter in use
 * @control: a general counter's selector, or a fixed one's four bits. Zero if
 *	it only holds, for RDPMC, a count that this kind of core cannot add to.
 * @counter: its number
 * @count: the count that it adds to
 * @extras: bit N if it reads extra register N
 */
struct rawpmu_assignment {
	u64 control;
	u8 counter;
	u8 count;
	u8 extras;
};

/**
 * struct rawpmu_plan - what one kind of core is to count
 * @pmu: that kind; NULL if there is no plan for it
 * @counters: those in use
 * @counts: those that grow here
 * @extras: bit N if extra register N is in use
 * @nr: of @assignments
 * @leaking: an event whose count SMT would spoil, by unit mask and code; or 0
 * @extra: the extra registers' values
 * @assignments: in no order
 */
struct rawpmu_plan {
	const struct rawpmu_pmu *pmu;
	u64 counters;
	u32 counts;
	u8 extras;
	u8 nr;
	u16 leaking;
	u64 extra[RAWPMU_NR_EXTRA_REGS];
	struct rawpmu_assignment assignments[RAWPMU_FIRST_FIXED + RAWPMU_NR_FIXED];
};

/**
 * struct rawpmu_wishes - what is to be placed
 * @counters: whose flags and numbering are known to be good
 * @nr_counters: how many
 * @nr_counts: one more than their highest count
 * @unchecked: skip masks and tables
 * @uniform: a count needs the same counter on every kind of core
 */
struct rawpmu_wishes {
	const struct rawpmu_counter *counters;
	unsigned int nr_counters;
	unsigned int nr_counts;
	bool unchecked;
	bool uniform;
};

/*
 * Fills in those of RAWPMU_MAX_PMUS @plans that have a pmu, keeping off the
 * units in @avoid. Refuses with ENOSPC only for lack of registers.
 */
int rawpmu_plan(struct rawpmu_call *call, const struct rawpmu_wishes *wishes, u64 avoid,
		struct rawpmu_plan *plans);

/* The units of claim.h that @plan needs to itself, and those that it shares. */
u64 rawpmu_plan_units(const struct rawpmu_plan *plan);
u64 rawpmu_plan_controls(const struct rawpmu_plan *plan);

/* Fills in how RDPMC reads the counts of uniform plans. */
void rawpmu_plan_rdpmc(const struct rawpmu_plan *plans, struct rawpmu_count_config *config);

#endif
