// SPDX-License-Identifier: LGPL-2.1-or-later
/* perf's generic names, such as "cycles", and other tools' names for those events. */
#include <string.h>

#include "array-size.h"
#include "events/catalog/assign.h"
#include "events/names/sources.h"
#include "intel/core.h"

#define BIT(n)	(1U << (n))

static const struct {
	const char *name, *summary;
	/* Its bit in CPUID leaf 0xA. 0 if it has none, or if a fixed counter always counts it. */
	uint32_t cpuid;
	/* Its code on a core whose uarch lacks it, but whose CPUID lists it. */
	uint64_t config;
} events[NR_GENERIC_EVENTS] = {
	[GENERIC_CYCLES] = { "cycles", "Core cycles, while not halted", 0, 0 },
	[GENERIC_INSTRUCTIONS] = { "instructions", "Instructions retired", 0, 0 },
	[GENERIC_BUS_CYCLES] = { "bus-cycles", "Cycles of the bus or crystal clock", BIT(2), 0 },
	[GENERIC_CACHE_REFERENCES] = { "cache-references", "Cache accesses", BIT(3), 0 },
	[GENERIC_CACHE_MISSES] = { "cache-misses", "Cache misses", BIT(4), 0 },
	[GENERIC_BRANCHES] = { "branches", "Branch instructions retired", BIT(5), 0 },
	[GENERIC_BRANCH_MISSES] = { "branch-misses", "Mispredicted branches", BIT(6), 0 },
	[GENERIC_REF_CYCLES] = { "ref-cycles", "Cycles at a fixed rate, while not halted", 0, 0 },
	[GENERIC_FRONTEND_STALLS] = { "stalled-cycles-frontend", "Cycles with no issue", 0, 0 },
	[GENERIC_BACKEND_STALLS] = { "stalled-cycles-backend", "Cycles with no execution", 0, 0 },
	[GENERIC_TAKEN_BRANCHES] = { "taken-branches", "Taken branches retired", 0, 0 },
	[GENERIC_SLOTS] = { "slots", "Issue slots, for top-down analysis",
			    BIT(7), INTEL_CODE_SLOTS },
	[GENERIC_LBR_INSERTS] = { "lbr-inserts", "Branches recorded",
				  BIT(12), INTEL_CODE_LBR_INSERTS },
};

static const struct {
	const char *name;
	enum generic_event event;
	bool intel_only;
} aliases[] = {
	{ "cpu-cycles", GENERIC_CYCLES, false },
	{ "branch-instructions", GENERIC_BRANCHES, false },
	{ "ref-cpu-cycles", GENERIC_REF_CYCLES, false },
	{ "idle-cycles-frontend", GENERIC_FRONTEND_STALLS, false },
	{ "idle-cycles-backend", GENERIC_BACKEND_STALLS, false },
	/* PAPI gives these to every CPU, whether or not its file does. */
	{ "papi_tot_cyc", GENERIC_CYCLES, false },
	{ "papi_tot_ins", GENERIC_INSTRUCTIONS, false },
	/* libpfm4 has these for some models only, though all have the events. */
	{ "unhalted_core_cycles", GENERIC_CYCLES, true },
	{ "unhalted_reference_cycles", GENERIC_REF_CYCLES, true },
	{ "instruction_retired", GENERIC_INSTRUCTIONS, true },
	{ "instructions_retired", GENERIC_INSTRUCTIONS, true },
	{ "llc_references", GENERIC_CACHE_REFERENCES, true },
	{ "llc_misses", GENERIC_CACHE_MISSES, true },
	{ "branch_instructions_retired", GENERIC_BRANCHES, true },
	{ "mispredicted_branch_retired", GENERIC_BRANCH_MISSES, true },
};

static int event_named(const char *name, bool is_intel)
{
	for (int i = 0; i < NR_GENERIC_EVENTS; i++)
		if (!strcmp(name, events[i].name))
			return i;
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (!strcmp(name, aliases[i].name) && (is_intel || !aliases[i].intel_only))
			return aliases[i].event;
	return -1;
}

bool generic_is_name(const char *name)
{
	return event_named(name, false) >= 0;
}

/* 0 if the CPU lacks the event. On this machine, CPUID can add one or take one away. */
static uint64_t config_of(const struct cpu *cpu, const struct uarch *uarch, int event)
{
	bool is_listed = cpu->lists_events && cpu->events & events[event].cpuid;

	if (events[event].config)
		return uarch->generic[event] ?: is_listed ? events[event].config : 0;
	return cpu->lists_events && events[event].cpuid && !is_listed ? 0 : uarch->generic[event];
}

int generic_find(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
		 struct rawpmu_encoding *encoding)
{
	int event = event_named(name, catalog->cpu.vendor == VENDOR_INTEL);

	encoding->config = event < 0 ? 0 : config_of(&catalog->cpu, core->uarch, event);
	if (!encoding->config)
		return 0;
	assign_counters(catalog, core, encoding);
	return 1;
}

int generic_walk(const struct rawpmu_catalog *catalog, const struct core *core,
		 rawpmu_event_visitor *visit, void *arg)
{
	int stop = 0;

	for (int i = 0; i < NR_GENERIC_EVENTS && !stop; i++) {
		struct rawpmu_event_info info = {
			.name = events[i].name,
			.summary = events[i].summary,
			.details = "",
			.source = "generic",
		};

		if (generic_find(catalog, core, info.name, &info.encoding))
			stop = visit(&info, arg);
	}
	return stop;
}
