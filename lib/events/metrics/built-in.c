// SPDX-License-Identifier: LGPL-2.1-or-later
/* IPC and the like, and top-down for the cores whose tables lack it or name it otherwise. */
#include <string.h>

#include "array-size.h"
#include "events/cpu/intel.h"
#include "events/metrics/built-in.h"

#define NR_TOPDOWN	4

#define BUILT_IN(name, formula, groups, unit, summary) \
	{ name, formula, groups, unit, summary, "", "", "built-in", 0 }

static const struct definition ratios[] = {
	BUILT_IN("ipc", "instructions / cycles", "", "", "Instructions per cycle"),
	BUILT_IN("cpi", "cycles / instructions", "", "", "Cycles per instruction"),
	BUILT_IN("cache_miss_rate", "cache\\-misses / cache\\-references", "", "100%",
		 "Share of cache references that missed"),
};

static const struct definition topdown[NR_TOPDOWN] = {
	BUILT_IN("tma_retiring", "", "TopdownL1", "100%", "Slots that did useful work"),
	BUILT_IN("tma_bad_speculation", "", "TopdownL1", "100%", "Slots lost on a wrong path"),
	BUILT_IN("tma_frontend_bound", "", "TopdownL1", "100%",
		 "Slots that the front end left empty"),
	BUILT_IN("tma_backend_bound", "", "TopdownL1", "100%",
		 "Slots that the back end could not take"),
};

#define THE_REST	"1 - (tma_retiring + tma_bad_speculation + tma_frontend_bound)"

/* The four events share all slots among them. CPUID may list only the first three. */
#define ALL_SLOTS							\
	"(topdown\\-retiring + topdown\\-bad\\-spec + topdown\\-fe\\-bound + "	\
	"topdown\\-be\\-bound if has_event(topdown\\-be\\-bound) else slots)"

static const char *const four_events[NR_TOPDOWN] = {
	"topdown\\-retiring / " ALL_SLOTS,
	"topdown\\-bad\\-spec / " ALL_SLOTS,
	"topdown\\-fe\\-bound / " ALL_SLOTS,
	THE_REST,
};

/* It has no table. With SMT, a thread gets half of the cycles in which both are active. */
#define PALM_COVE_SLOTS	"(2 * cycles * (1 + r023c / r013c) if #smt_on else 4 * cycles)"

static const char *const palm_cove[NR_TOPDOWN] = {
	"r02c2 / " PALM_COVE_SLOTS,
	"(r010e - r02c2 + (2 if #smt_on else 4) * r010d) / " PALM_COVE_SLOTS,
	"r019c / " PALM_COVE_SLOTS,
	THE_REST,
};

static const char *const goldmont[NR_TOPDOWN] = {
	"topdown\\-slots\\-retired / (3 * cycles)",
	"(topdown\\-slots\\-issued - topdown\\-slots\\-retired + topdown\\-recovery\\-bubbles) / (3 * cycles)",
	"topdown\\-fetch\\-bubbles / (3 * cycles)",
	THE_REST,
};

/* It counts the cycles, not the slots, in which nothing was allocated. */
static const char *const silvermont[NR_TOPDOWN] = {
	"uops_retired.all / (2 * cycles)",
	"no_alloc_cycles.mispredicts / cycles",
	"no_alloc_cycles.not_delivered / cycles",
	THE_REST,
};

/* The names in the tables of Zen 4 and later, and of Kunpeng 920. */
static const char *const shares[NR_TOPDOWN] = {
	"retiring", "bad_speculation", "frontend_bound", "backend_bound",
};

/* Other Arm tables have the same names, but multiply by 100. */
static const char *const percentages[NR_TOPDOWN] = {
	"retiring / 100", "bad_speculation / 100", "frontend_bound / 100", "backend_bound / 100",
};

#define KUNPENG_920	0x480fd010

static const char *const *topdown_formulas(const struct rawpmu_catalog *catalog,
					   const struct core *core)
{
	const struct intel_core *intel = core->uarch->intel;

	if (catalog->cpu.vendor == VENDOR_AMD || cpu_is_at_least(&catalog->cpu, KUNPENG_920))
		return shares;
	if (catalog->cpu.vendor == VENDOR_ARM)
		return percentages;
	if (catalog->cpu.vendor != VENDOR_INTEL)
		return NULL;
	switch (intel ? intel->id : INTEL_CORE_UNLISTED) {
	case INTEL_CORE_PALM_COVE:
		return palm_cove;
	case INTEL_CORE_SILVERMONT:
	case INTEL_CORE_KNIGHTS:
		return silvermont;
	case INTEL_CORE_GOLDMONT:
	case INTEL_CORE_GOLDMONT_PLUS:
		return goldmont;
	default:
		return four_events;
	}
}

size_t built_in_definitions(const struct rawpmu_catalog *catalog, struct definition *definitions)
{
	size_t count = ARRAY_SIZE(ratios);
	const struct core *core;

	_Static_assert(ARRAY_SIZE(ratios) + ARRAY_SIZE(catalog->cores) * NR_TOPDOWN <= MAX_BUILT_IN,
		       "MAX_BUILT_IN is too small");
	memcpy(definitions, ratios, sizeof(ratios));
	for_each_core(core, catalog) {
		const char *const *formulas = topdown_formulas(catalog, core);

		for (int i = 0; formulas && i < NR_TOPDOWN; i++) {
			definitions[count] = topdown[i];
			definitions[count].formula = formulas[i];
			definitions[count++].core_type = core->table_type;
		}
	}
	return count;
}

bool is_topdown_metric(const char *name)
{
	for (int i = 0; i < NR_TOPDOWN; i++)
		if (!strcasecmp(name, topdown[i].name))
			return true;
	return false;
}
