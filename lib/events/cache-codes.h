/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef RAWPMU_EVENTS_CACHE_CODES_H
#define RAWPMU_EVENTS_CACHE_CODES_H

#include "models.h"

enum cache_unit { L1D, L1I, LLC, DTLB, ITLB, BPU, NODE, NR_CACHE_UNITS };

enum cache_count {
	LOADS, LOAD_MISSES, STORES, STORE_MISSES, PREFETCHES, PREFETCH_MISSES, NR_CACHE_COUNTS
};

/*
 * What Linux programs for a cache event, or 0. For LLC and NODE on a core with
 * offcore registers it is the response value, and otherwise the selector.
 * From Ice Lake and Tremont on, cache-offcore.c has those two instead.
 */
uint64_t cache_code(enum cache_family family, enum cache_unit unit, enum cache_count count);

#endif
