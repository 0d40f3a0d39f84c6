/* SPDX-License-Identifier: GPL-2.0 */
/* What an event needs, before it is given a counter. */
#ifndef RAWPMU_X86_PMU_CONSTRAINTS_H
#define RAWPMU_X86_PMU_CONSTRAINTS_H

#include "pmu.h"

/**
 * struct rawpmu_event_constraints - what one count needs of one kind of core
 * @selector: with its mode and enable bits; 0 if the count has no event there
 * @allowed: the counters that can count it
 * @extra: the value for its extra register
 * @extras: the registers that can take that value; later, the one that does
 * @offcore_code: what reads each offcore register
 * @metric: 1 + its byte of the top-down metrics register, or 0 if it needs a counter
 * @paired: it needs an even counter and the one after it
 * @smt_miscounts: with SMT, some of its count is lost or goes to the other thread
 */
struct rawpmu_event_constraints {
	u64 selector;
	u64 allowed;
	u64 extra;
	u8 extras;
	u16 offcore_code[2];
	u8 metric;
	bool paired;
	bool smt_miscounts;
};

/* Whether @config is one of the events that mean the same on every core. */
bool rawpmu_is_architectural(const struct rawpmu_pmu *pmu, u64 config);

/* Fills in a zeroed @constraints, or says why @pmu would not count @counter right. */
int rawpmu_constrain_event(struct rawpmu_request *req, const struct rawpmu_pmu *pmu,
			   const struct rawpmu_counter *counter, bool unchecked,
			   struct rawpmu_event_constraints *constraints);

#endif
