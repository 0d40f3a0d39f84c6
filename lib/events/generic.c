// SPDX-License-Identifier: LGPL-2.1-or-later
/* perf's generic names, and the other names of the architectural events. */
#include <string.h>

#include "catalog.h"
#include "text.h"

#define NOT_ENUMERATED	(-1)

static const struct {
	const char *name, *summary;
	int cpuid_bit;		/* in leaf 0xA */
} events[NR_GENERIC_EVENTS] = {
	/* Fixed counters count the first two, whatever CPUID says. */
	[GENERIC_CYCLES] = { "cycles", "Core cycles, while not halted", NOT_ENUMERATED },
	[GENERIC_INSTRUCTIONS] = { "instructions", "Instructions retired", NOT_ENUMERATED },
	[GENERIC_BUS_CYCLES] = { "bus-cycles", "Cycles of the bus or crystal clock", 2 },
	[GENERIC_CACHE_REFERENCES] = { "cache-references", "Cache accesses, as perf counts them", 3 },
	[GENERIC_CACHE_MISSES] = { "cache-misses", "Cache misses, as perf counts them", 4 },
	[GENERIC_BRANCHES] = { "branches", "Branch instructions retired", 5 },
	[GENERIC_BRANCH_MISSES] = { "branch-misses", "Mispredicted branches", 6 },
	[GENERIC_REF_CYCLES] = { "ref-cycles", "Cycles at a constant rate, while not halted",
				 NOT_ENUMERATED },
	[GENERIC_FRONTEND_STALLS] = { "stalled-cycles-frontend", "Cycles that issue nothing",
				      NOT_ENUMERATED },
	[GENERIC_BACKEND_STALLS] = { "stalled-cycles-backend", "Cycles that execute nothing",
				     NOT_ENUMERATED },
	[GENERIC_SLOTS] = { "slots", "Issue slots, for top-down analysis", NOT_ENUMERATED },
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

int generic_find(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
		 struct rawpmu_encoding *encoding)
{
	const struct cpu *cpu = &catalog->cpu;
	int event = event_named(name, cpu->vendor == VENDOR_INTEL);

	if (event < 0 || !core->uarch->generic[event])
		return 0;
	if (cpu->lists_events && events[event].cpuid_bit != NOT_ENUMERATED &&
	    !(cpu->events >> events[event].cpuid_bit & 1))
		return 0;
	encoding->config = core->uarch->generic[event];
	place_selector(catalog, core, encoding);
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
