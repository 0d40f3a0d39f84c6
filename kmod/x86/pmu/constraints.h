/* SPDX-License-Identifier: GPL-2.0 */
/* The step between a user's event and its placement. */
#ifndef RAWPMU_X86_COUNTER_DEMAND_H
#define RAWPMU_X86_COUNTER_DEMAND_H

#include "schedule.h"

/**
 * struct rawpmu_demand - what one count needs of one kind of core
 * @selector: with its mode and enable bits; 0 if the count has no event there
 * @allowed: the counters that can count it
 * @extra: the value for its extra register
 * @extras: the registers that can take that value; later, the one that does
 * @offcore_code: what reads each offcore register
 * @paired: it needs an even counter and the one after it
 * @leaks: with SMT, some of its count is lost or goes to the other thread
 */
struct rawpmu_demand {
	u64 selector;
	u64 allowed;
	u64 extra;
	u8 extras;
	u16 offcore_code[2];
	bool paired;
	bool leaks;
};

/* Whether @config is one of the events that mean the same on every core. */
bool rawpmu_is_architectural(const struct rawpmu_pmu *pmu, u64 config);

/* Fills in a zeroed @demand, or says why @pmu would not count @counter right. */
int rawpmu_demand(struct rawpmu_call *call, const struct rawpmu_pmu *pmu,
		  const struct rawpmu_counter *counter, bool unchecked,
		  struct rawpmu_demand *demand);

#endif
