/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The codes of perf's cache events. */
#ifndef RAWPMU_EVENTS_CPU_CACHE_CODES_H
#define RAWPMU_EVENTS_CPU_CACHE_CODES_H

#include <stdbool.h>

#include "events/cpu/uarch.h"

enum cache_unit { L1D, L1I, LLC, DTLB, ITLB, BPU, NODE, NR_CACHE_UNITS };

enum cache_count {
	LOADS, LOAD_MISSES, STORES, STORE_MISSES, PREFETCHES, PREFETCH_MISSES, NR_CACHE_COUNTS
};

/*
 * What Linux programs for a cache event, or 0. For LLC and NODE on a core with
 * offcore registers it is the response value, and otherwise the selector.
 */
uint64_t cache_code(enum cache_family family, enum cache_unit unit, enum cache_count count);

/* Whether the family's LLC and NODE values come from cache_offcore_value() instead. */
bool cache_offcore_varies(enum cache_family family);

/*
 * The offcore response value of an LLC or NODE event, or 0 if the model lacks the
 * event. table is perf's folder for the model. False if we do not know the model.
 */
bool cache_offcore_value(const char *table, unsigned int core_type, enum cache_unit unit,
			 enum cache_count count, uint64_t *value);

/* Intel's name for an LLC or NODE event, or NULL. */
const char *cache_offcore_name(enum cache_unit unit, enum cache_count count);

#endif
