// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Intel's cores: their generic events, counters and extra registers. What the
 * module knows too is taken from intel/table.h.
 */
#include "events/cpu/intel.h"
#include "events/cpu/selector.h"
#include "intel/table.h"

#define EVENT_CODE(config)	((config) & 0xff)
#define UMASK(config)		((config) >> 8 & 0xff)

/* perf writes fixed counter N as event 0 with unit mask N + 1. */
#define FIXED_CODE(counter)	(((counter) + 1) << 8)
#define MAX_FIXED		16

#define INTEL_EVENTS							\
	[GENERIC_CYCLES] = INTEL_CODE_CYCLES,				\
	[GENERIC_INSTRUCTIONS] = INTEL_CODE_INSTRUCTIONS,		\
	[GENERIC_BUS_CYCLES] = INTEL_CODE_BUS_CYCLES,			\
	[GENERIC_CACHE_REFERENCES] = INTEL_CODE_CACHE_REFERENCES,	\
	[GENERIC_CACHE_MISSES] = INTEL_CODE_CACHE_MISSES,		\
	[GENERIC_BRANCHES] = INTEL_CODE_BRANCHES,			\
	[GENERIC_BRANCH_MISSES] = INTEL_CODE_BRANCH_MISSES,		\
	[GENERIC_REF_CYCLES] = FIXED_CODE(2)

#define SLOTS								\
	[GENERIC_SLOTS] = FIXED_CODE(3)

#define INTEL_UARCH(core, cache, layout, ...)						\
	[INTEL_CORE_##core] = {								\
		{ INTEL_EVENTS, __VA_ARGS__ }, CACHE_##cache, OFFCORE_##layout,		\
		intel_cores[INTEL_CORE_##core].offcore_code,				\
		INTEL_CORE_##core ? &intel_cores[INTEL_CORE_##core] : NULL		\
	}

/* For each core of intel/table.h, the facts that the module has no use for. */
const struct uarch intel_uarchs[NR_INTEL_CORES] = {
	INTEL_UARCH(UNLISTED, NONE, UNKNOWN),
	INTEL_UARCH(MEROM, CORE2, UNKNOWN),
	INTEL_UARCH(NEHALEM, NEHALEM, NEHALEM, STALLS(0x180010e, 0x1803fb1)),
	INTEL_UARCH(WESTMERE, WESTMERE, NEHALEM, STALLS(0x180010e, 0x1803fb1)),
	INTEL_UARCH(SANDY_BRIDGE, SANDY_BRIDGE, SANDY_BRIDGE, STALLS(0x180010e, 0x18001b1)),
	INTEL_UARCH(SANDY_BRIDGE_EP, SANDY_BRIDGE, SANDY_BRIDGE, STALLS(0x180010e, 0x18001b1)),
	INTEL_UARCH(IVY_BRIDGE, IVY_BRIDGE, SANDY_BRIDGE, STALLS(0x180010e, 0)),
	INTEL_UARCH(IVY_BRIDGE_EP, IVY_BRIDGE, SANDY_BRIDGE, STALLS(0x180010e, 0)),
	INTEL_UARCH(HASWELL, HASWELL, HASWELL),
	INTEL_UARCH(BROADWELL, BROADWELL, SKYLAKE),
	INTEL_UARCH(SKYLAKE, SKYLAKE, SKYLAKE),
	INTEL_UARCH(PALM_COVE, NONE, LATER),
	INTEL_UARCH(SUNNY_COVE, ICE_LAKE, LATER, SLOTS),
	INTEL_UARCH(GOLDEN_COVE, GOLDEN_COVE, LATER, SLOTS),
	INTEL_UARCH(REDWOOD_COVE, GOLDEN_COVE, LATER, SLOTS),
	INTEL_UARCH(LION_COVE, GOLDEN_COVE, LATER, SLOTS),
	INTEL_UARCH(COUGAR_COVE, GOLDEN_COVE, LATER, SLOTS),
	INTEL_UARCH(PANTHER_COVE, NONE, UNKNOWN, SLOTS),
	INTEL_UARCH(BONNELL, BONNELL, UNKNOWN),
	INTEL_UARCH(SILVERMONT, SILVERMONT, LATER),
	INTEL_UARCH(KNIGHTS, KNIGHTS, LATER),
	INTEL_UARCH(GOLDMONT, GOLDMONT, LATER),
	INTEL_UARCH(GOLDMONT_PLUS, GOLDMONT_PLUS, LATER),
	INTEL_UARCH(TREMONT, TREMONT, LATER),
	INTEL_UARCH(GRACEMONT, TREMONT, LATER),
	INTEL_UARCH(CRESTMONT, TREMONT, LATER),
	INTEL_UARCH(SKYMONT, TREMONT, LATER),
	INTEL_UARCH(DARKMONT, TREMONT, LATER),
	INTEL_UARCH(ARCTIC_WOLF, NONE, UNKNOWN),
};

const struct uarch *intel_uarch_of(uint32_t native_id)
{
	return &intel_uarchs[intel_core_of(0, 0, native_id)->id];
}

bool intel_is_metric(uint64_t config)
{
	return !EVENT_CODE(config) && config >= INTEL_METRIC(0) &&
	       config < INTEL_METRIC(INTEL_NR_METRICS);
}

bool intel_is_slots(uint64_t config)
{
	return config == FIXED_CODE(3);
}

bool intel_is_fixed_only(uint64_t config)
{
	if (intel_is_metric(config & SELECTOR_EVENT_AND_UMASK))
		return true;
	return !EVENT_CODE(config) && UMASK(config) && UMASK(config) <= MAX_FIXED;
}

uint32_t intel_fixed_counters(const struct uarch *uarch, uint64_t config)
{
	const struct intel_core *core = uarch->intel ?: &intel_cores[INTEL_CORE_UNLISTED];

	/* A fixed counter can count for both SMT threads, but has no cmask, edge or inv. */
	config &= ~SELECTOR_ANY_THREAD;
	if (config & ~SELECTOR_EVENT_AND_UMASK || intel_is_metric(config))
		return 0;
	if (intel_is_fixed_only(config))
		return 1U << (UMASK(config) - 1);
	return intel_fixed_for_code(core->fixed_on_general, config);
}

uint32_t intel_general_counters(const struct uarch *uarch, uint64_t config)
{
	/* For an unlisted core, the module applies cautious constraints of its own. */
	if (!uarch->intel)
		return RAWPMU_EVENT_ANY_COUNTER;
	return rawpmu_constrain(uarch->intel->constraints, EVENT_CODE(config), UMASK(config));
}

/* Intel has used three pairs of offcore codes. The first and the last start alike. */
#define OLD_PAIR	intel_cores[INTEL_CORE_SKYLAKE].offcore_code
#define COVE_PAIR	intel_cores[INTEL_CORE_GOLDEN_COVE].offcore_code
#define ATOM_PAIR	intel_cores[INTEL_CORE_GRACEMONT].offcore_code

const __u16 *intel_guess_offcore_codes(uint16_t code, bool is_atom)
{
	if (code == COVE_PAIR[0] || code == COVE_PAIR[1])
		return COVE_PAIR;
	return code == ATOM_PAIR[1] || is_atom ? ATOM_PAIR : OLD_PAIR;
}

uint16_t intel_second_offcore_code(const struct uarch *uarch, uint16_t listed)
{
	if (listed != ATOM_PAIR[0])
		return listed;
	return uarch->offcore[1] == OLD_PAIR[1] ? OLD_PAIR[1] : ATOM_PAIR[1];
}

static bool is_frontend_code(uint16_t code)
{
	/* New cores keep adding unit masks to this event. */
	if (EVENT_CODE(code) == EVENT_CODE(skylake_frontend[0]))
		return true;
	for (int id = 0; id < NR_INTEL_CORES; id++)
		for (const __u16 *known = intel_cores[id].frontend_codes; known && *known; known++)
			if (*known == code)
				return true;
	return false;
}

/* Those of the big cores since Sandy Bridge, of Nehalem, and of the Atoms. */
static bool is_load_latency_code(uint16_t code)
{
	return code == 0x01cd || code == 0x100b || code == 0x04d0 || code == 0x05d0;
}

enum rawpmu_event_extra intel_frontend_or_ldlat(uint64_t config)
{
	uint16_t code = config & SELECTOR_EVENT_AND_UMASK;

	if (is_frontend_code(code))
		return RAWPMU_EVENT_FRONTEND;
	return is_load_latency_code(code) ? RAWPMU_EVENT_LDLAT : RAWPMU_EVENT_NO_EXTRA;
}
