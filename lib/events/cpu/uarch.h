/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the event tables do not say about a microarchitecture. */
#ifndef RAWPMU_EVENTS_CPU_UARCH_H
#define RAWPMU_EVENTS_CPU_UARCH_H

#include <linux/types.h>
#include <stdint.h>

/* Cores that encode perf's cache events alike. */
enum cache_family {
	CACHE_NONE,
	CACHE_CORE2,
	CACHE_NEHALEM,
	CACHE_WESTMERE,
	CACHE_SANDY_BRIDGE,
	CACHE_IVY_BRIDGE,
	CACHE_HASWELL,
	CACHE_BROADWELL,
	CACHE_SKYLAKE,
	CACHE_ICE_LAKE,
	CACHE_GOLDEN_COVE,
	CACHE_BONNELL,
	CACHE_SILVERMONT,
	CACHE_KNIGHTS,
	CACHE_GOLDMONT,
	CACHE_GOLDMONT_PLUS,
	CACHE_TREMONT,
	CACHE_K7,
	CACHE_ZEN,
	CACHE_ARMV8,
	CACHE_POWER10,
};

/* Intel cores whose offcore response registers have the same fields. */
enum offcore_layout {
	OFFCORE_UNKNOWN,
	OFFCORE_NEHALEM,
	OFFCORE_SANDY_BRIDGE,
	OFFCORE_HASWELL,
	OFFCORE_SKYLAKE,
	OFFCORE_LATER,
};

/* Events that have the same name on every CPU, such as "cycles". */
enum generic_event {
	GENERIC_CYCLES,
	GENERIC_INSTRUCTIONS,
	GENERIC_BUS_CYCLES,
	GENERIC_CACHE_REFERENCES,
	GENERIC_CACHE_MISSES,
	GENERIC_BRANCHES,
	GENERIC_BRANCH_MISSES,
	GENERIC_REF_CYCLES,
	GENERIC_FRONTEND_STALLS,
	GENERIC_BACKEND_STALLS,
	GENERIC_TAKEN_BRANCHES,
	GENERIC_SLOTS,
	GENERIC_LBR_INSERTS,
	NR_GENERIC_EVENTS
};

struct uarch {
	uint64_t generic[NR_GENERIC_EVENTS];	/* selectors; 0 for an event that it lacks */
	enum cache_family cache;
	enum offcore_layout offcore_layout;
	const __u16 *offcore;		/* the two selectors that read 0x1A6 and 0x1A7, or zeros */
	const struct intel_core *intel;	/* its row in intel/table.h, or NULL */
};

/* For the initialiser of uarch.generic. */
#define STALLS(frontend, backend)				\
	[GENERIC_FRONTEND_STALLS] = (frontend),			\
	[GENERIC_BACKEND_STALLS] = (backend)

#endif
