/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What no event table says about a CPU. */
#ifndef RAWPMU_EVENTS_MODELS_H
#define RAWPMU_EVENTS_MODELS_H

#include "cpu.h"
#include "intel/core.h"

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
};

enum offcore_layout {
	OFFCORE_UNKNOWN,
	OFFCORE_NEHALEM,
	OFFCORE_SANDY_BRIDGE,
	OFFCORE_HASWELL,
	OFFCORE_SKYLAKE,
	OFFCORE_LATER,
};

/* The events that have a name on any CPU that has them. */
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
	GENERIC_BACKEND_BOUND,
	GENERIC_BAD_SPECULATION,
	GENERIC_FRONTEND_BOUND,
	GENERIC_RETIRING,
	GENERIC_LBR_INSERTS,
	NR_GENERIC_EVENTS
};

/* A core's design. */
struct uarch {
	uint64_t generic[NR_GENERIC_EVENTS];	/* 0 for what it lacks */
	enum cache_family cache;
	enum offcore_layout offcore_layout;
	const __u16 *offcore;		/* the two selectors that read 0x1A6 and 0x1A7, or zeros */
	const struct intel_core *intel;	/* NULL if it is no listed Intel core */
};

struct model {
	const char *name;
	const char *table;	/* perf's folder for it, if there is one */
	const char *pmu;	/* libpfm4's and PAPI's name, if they have one */
	const struct uarch *uarch;
	const struct uarch *atom;	/* a hybrid's other cores */
	const struct uarch *low_power;	/* its third kind */
	enum vendor vendor;
	unsigned int family;
	int first_stepping;
	unsigned int numbers[6];	/* ended by 0 */
	struct {
		unsigned int first, last;
	} ranges[4];			/* more of them, ended by an empty one */
};

const struct model *model_of(const struct cpu *cpu);
const struct model *model_named(const char *name);
const struct model *model_of_zen(unsigned int generation);

/* For an unlisted model: the core that CPUID names, or what every CPU of the vendor has. */
const struct uarch *architectural_uarch(const struct cpu *cpu);

#endif
