// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * perf's and Intel's names for top-down events. One name is a field of the metrics
 * register on the big cores from Ice Lake on, and a plain event on the Atoms.
 */
#include <errno.h>
#include <string.h>

#include "events/catalog/assign.h"
#include "events/cpu/intel.h"
#include "events/names/sources.h"

enum {
	/* In the order of the metrics register's fields. */
	RETIRING, BAD_SPECULATION, FRONTEND_BOUND, BACKEND_BOUND,
	HEAVY_OPERATIONS, BRANCH_MISPREDICTS, FETCH_LATENCY, MEMORY_BOUND,
	/* What older cores have instead. */
	SLOTS_ISSUED, SLOTS_RETIRED, FETCH_BUBBLES, RECOVERY_BUBBLES, TOTAL_SLOTS,
	NR_EVENTS
};

static const struct {
	const char *name, *summary;
	const char *field;	/* Intel's name, which stands only for the register's field */
	/* For a core that is not listed below: its bit in CPUID leaf 0xA, and its code. */
	uint32_t cpuid;
	uint16_t code;
} events[NR_EVENTS] = {
	{ "topdown-retiring", "Slots that retired", "perf_metrics.retiring",
	  1U << 11, INTEL_CODE_RETIRING },
	{ "topdown-bad-spec", "Slots on a wrong path", "perf_metrics.bad_speculation",
	  1U << 9, INTEL_CODE_BAD_SPECULATION },
	{ "topdown-fe-bound", "Front-end bound slots", "perf_metrics.frontend_bound",
	  1U << 10, INTEL_CODE_FRONTEND_BOUND },
	{ "topdown-be-bound", "Back-end bound slots", "perf_metrics.backend_bound",
	  1U << 8, INTEL_CODE_BACKEND_BOUND },
	{ "topdown-heavy-ops", "Slots that retired instructions of several uops",
	  "perf_metrics.heavy_operations", 0, 0 },
	{ "topdown-br-mispredict", "Slots lost to mispredicted branches",
	  "perf_metrics.branch_mispredicts", 0, 0 },
	{ "topdown-fetch-lat", "Slots lost to the latency of fetching",
	  "perf_metrics.fetch_latency", 0, 0 },
	{ "topdown-mem-bound", "Slots lost to waiting for memory",
	  "perf_metrics.memory_bound", 0, 0 },
	{ "topdown-slots-issued", "Slots that issued a uop", NULL, 0, 0 },
	{ "topdown-slots-retired", "Slots that retired a uop", NULL, 0, 0 },
	{ "topdown-fetch-bubbles", "Slots that the front end left empty", NULL, 0, 0 },
	{ "topdown-recovery-bubbles", "Slots lost to recovering from a wrong path", NULL, 0, 0 },
	{ "topdown-total-slots", "All slots", NULL, 0, 0 },
};

/* In place of a code: Linux multiplies a count of cycles by the core's width. */
#define SCALED		UINT16_MAX

#define LEVEL_1		INTEL_METRIC(0), INTEL_METRIC(1), INTEL_METRIC(2), INTEL_METRIC(3)
#define LEVEL_2		INTEL_METRIC(4), INTEL_METRIC(5), INTEL_METRIC(6), INTEL_METRIC(7)
#define ARCHITECTURAL	INTEL_CODE_RETIRING, INTEL_CODE_BAD_SPECULATION, \
			INTEL_CODE_FRONTEND_BOUND, INTEL_CODE_BACKEND_BOUND
#define OLD_BIG_CORE	0x010e, 0x02c2, 0x019c, SCALED, SCALED
#define OLD_ATOM	0x000e, 0x00c2, 0x009c, 0x02ca, SCALED

/* 0 for an event that the core lacks. */
static const uint16_t codes[NR_INTEL_CORES][NR_EVENTS] = {
	[INTEL_CORE_SANDY_BRIDGE] = { [SLOTS_ISSUED] = OLD_BIG_CORE },
	[INTEL_CORE_SANDY_BRIDGE_EP] = { [SLOTS_ISSUED] = OLD_BIG_CORE },
	[INTEL_CORE_IVY_BRIDGE] = { [SLOTS_ISSUED] = OLD_BIG_CORE },
	[INTEL_CORE_IVY_BRIDGE_EP] = { [SLOTS_ISSUED] = OLD_BIG_CORE },
	[INTEL_CORE_HASWELL] = { [SLOTS_ISSUED] = OLD_BIG_CORE },
	[INTEL_CORE_BROADWELL] = { [SLOTS_ISSUED] = OLD_BIG_CORE },
	[INTEL_CORE_SKYLAKE] = { [SLOTS_ISSUED] = OLD_BIG_CORE },
	[INTEL_CORE_SUNNY_COVE] = { LEVEL_1 },
	[INTEL_CORE_GOLDEN_COVE] = { LEVEL_1, LEVEL_2 },
	[INTEL_CORE_REDWOOD_COVE] = { LEVEL_1, LEVEL_2 },
	[INTEL_CORE_LION_COVE] = { LEVEL_1, LEVEL_2 },
	[INTEL_CORE_COUGAR_COVE] = { LEVEL_1, LEVEL_2 },
	[INTEL_CORE_PANTHER_COVE] = { LEVEL_1, LEVEL_2 },
	[INTEL_CORE_SILVERMONT] = { [SLOTS_ISSUED] = 0x10c2, 0x10c2, SCALED, 0, SCALED },
	[INTEL_CORE_GOLDMONT] = { [SLOTS_ISSUED] = OLD_ATOM },
	[INTEL_CORE_GOLDMONT_PLUS] = { [SLOTS_ISSUED] = OLD_ATOM },
	[INTEL_CORE_TREMONT] = { 0x00c2, 0x0673, 0x0071, 0x0074 },
	[INTEL_CORE_GRACEMONT] = { 0x00c2, 0x0073, 0x0071, 0x0074 },
	[INTEL_CORE_CRESTMONT] = { 0x0072, 0x0073, 0x0071, 0x0074 },
	[INTEL_CORE_SKYMONT] = { ARCHITECTURAL },
	[INTEL_CORE_DARKMONT] = { ARCHITECTURAL },
	[INTEL_CORE_ARCTIC_WOLF] = { ARCHITECTURAL },
};

static int event_named(const char *name)
{
	for (int i = 0; i < NR_EVENTS; i++)
		if (!strcmp(name, events[i].name) ||
		    (events[i].field && !strcmp(name, events[i].field)))
			return i;
	return -1;
}

bool topdown_is_name(const char *name)
{
	return event_named(name) >= 0;
}

static uint16_t code_of(const struct cpu *cpu, const struct core *core, int event)
{
	const struct intel_core *intel = core->uarch->intel;

	if (intel && codes[intel->id][event])
		return codes[intel->id][event];
	return cpu->lists_events && cpu->events & events[event].cpuid ? events[event].code : 0;
}

int topdown_find(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
		 struct rawpmu_encoding *encoding)
{
	int event = event_named(name);
	uint16_t code = event < 0 ? 0 : code_of(&catalog->cpu, core, event);

	if (!code || (!intel_is_metric(code) && strcmp(name, events[event].name) != 0))
		return 0;
	if (code == SCALED)
		return rawpmu_fail(ENOENT,
				   "no counter counts that, and perf scales it from cycles: use 'rawpmu stat --topdown'");
	encoding->config = code;
	assign_counters(catalog, core, encoding);
	return 1;
}

int topdown_walk(const struct rawpmu_catalog *catalog, const struct core *core,
		 rawpmu_event_visitor *visit, void *arg)
{
	int stop = 0;

	for (int i = 0; i < NR_EVENTS && !stop; i++) {
		struct rawpmu_event_info info = {
			.name = events[i].name,
			.summary = events[i].summary,
			.details = "",
			.source = "generic",
		};

		if (code_of(&catalog->cpu, core, i) != SCALED &&
		    topdown_find(catalog, core, info.name, &info.encoding))
			stop = visit(&info, arg);
	}
	return stop;
}
