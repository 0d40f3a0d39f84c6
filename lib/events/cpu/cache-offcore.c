// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The offcore response values of LLC-* and node-*, from Ice Lake and Tremont on.
 * They describe the chip around the core, so they vary between models of one core.
 */
#include <string.h>

#include "array-size.h"
#include "events/cpu/cache-codes.h"
#include "rawpmu-events.h"

/* Intel's names for the LLC events and for the NODE events, in the order of enum cache_count. */
static const char *const names[][NR_CACHE_COUNTS] = {
	{ "ocr.demand_data_rd.any_response", "ocr.demand_data_rd.l3_miss",
	  "ocr.demand_rfo.any_response", "ocr.demand_rfo.l3_miss" },
	{ "ocr.demand_data_rd.local_dram", "ocr.demand_data_rd.remote_dram",
	  "ocr.demand_rfo.local_dram", "ocr.demand_rfo.remote_dram" },
};

#define LLC_VALUES(miss)	{ 0x10001, (miss) | 1, 0x10002, (miss) | 2 }
#define XEON_LLC		{ 0x10001, 0x3fbfc00001, 0x3f3ffc0002, 0x3f3fc00002 }
#define XEON_NODE		0x104000001, 0x730000001, 0x104000002
#define ONE_NODE		{ 0x184000001, 0, 0x184000002 }

/*
 * The values of those events. They are repeated here because rawpmu may be built
 * with no tables, or with old ones, in which Lunar Lake's are wrong.
 */
static const struct {
	const char *table;
	uint8_t core_type;	/* 0 for any that no earlier row has */
	uint64_t llc[NR_CACHE_COUNTS], node[NR_CACHE_COUNTS];
} models[] = {
	{ "icelake", 0, LLC_VALUES(0x3fffc00000), ONE_NODE },
	{ "rocketlake", 0, LLC_VALUES(0x3fffc00000), ONE_NODE },
	/* Intel lists none for Tiger Lake. It comes between the two above, which agree. */
	{ "tigerlake", 0, LLC_VALUES(0x3fffc00000), ONE_NODE },
	{ "icelakex", 0, XEON_LLC, { XEON_NODE, 0x730000002 } },
	{ "sapphirerapids", 0, XEON_LLC, { XEON_NODE } },
	{ "emeraldrapids", 0, XEON_LLC, { XEON_NODE } },
	{ "graniterapids", 0, XEON_LLC, { XEON_NODE } },
	{ "alderlake", RAWPMU_EVENT_CPU_ATOM, LLC_VALUES(0x3f84400000), {} },
	{ "alderlake", 0, LLC_VALUES(0x3fbfc00000), {} },
	{ "meteorlake", 0, LLC_VALUES(0x3fbfc00000), {} },
	{ "lunarlake", RAWPMU_EVENT_CPU_ATOM, LLC_VALUES(0x13fbfc00000), {} },
	{ "lunarlake", 0, LLC_VALUES(0x9e7fa000000), {} },
	/* Intel lists none for these E-cores. Linux too uses Lunar and Meteor Lake's. */
	{ "arrowlake", RAWPMU_EVENT_CPU_ATOM, LLC_VALUES(0x13fbfc00000), {} },
	{ "arrowlake", RAWPMU_EVENT_CPU_LOWPOWER, LLC_VALUES(0x3fbfc00000), {} },
	{ "arrowlake", 0, LLC_VALUES(0xfe7f8000000), {} },
	{ "pantherlake", RAWPMU_EVENT_CPU_ATOM, LLC_VALUES(0x13fbfc00000), {} },
	{ "pantherlake", 0, LLC_VALUES(0x9e7fa000000), {} },
	{ "snowridgex", 0, LLC_VALUES(0x2184000000), ONE_NODE },
	{ "elkhartlake", 0, LLC_VALUES(0x2184000000), ONE_NODE },
	{ "alderlaken", 0, LLC_VALUES(0x3f84400000), {} },
	{ "grandridge", 0, LLC_VALUES(0x3fbfc00000), {} },
	{ "sierraforest", 0, LLC_VALUES(0x3fbfc00000), { 0x184000001, 0x730000001 } },
	{ "clearwaterforest", 0, LLC_VALUES(0x33fbfc00000), { 0x784000001, 0x730000001 } },
};

/* Linux 6.12 gives these cores an earlier core's values, which count other things here. */
bool cache_offcore_varies(enum cache_family family)
{
	return family == CACHE_ICE_LAKE || family == CACHE_GOLDEN_COVE ||
	       family == CACHE_TREMONT || family == CACHE_NONE;
}

bool cache_offcore_value(const char *table, unsigned int core_type, enum cache_unit unit,
			 enum cache_count count, uint64_t *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		if (strcmp(models[i].table, table) != 0 ||
		    (models[i].core_type && models[i].core_type != core_type))
			continue;
		*value = (unit == NODE ? models[i].node : models[i].llc)[count];
		return true;
	}
	return false;
}

const char *cache_offcore_name(enum cache_unit unit, enum cache_count count)
{
	return names[unit == NODE][count];
}
