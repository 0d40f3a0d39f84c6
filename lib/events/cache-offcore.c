// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * LLC-* and node-* from Ice Lake and Tremont on. The response bits describe the
 * chip around the core, so one core has different values in different models.
 */
#include <string.h>

#include "cache-codes.h"
#include "catalog.h"
#include "text.h"

/* Intel's names for them, in the order of enum cache_count. */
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
	uint8_t unit;	/* 0 for any that no earlier row has */
	uint64_t llc[NR_CACHE_COUNTS], node[NR_CACHE_COUNTS];
} models[] = {
	{ "icelake", 0, LLC_VALUES(0x3fffc00000), ONE_NODE },
	{ "rocketlake", 0, LLC_VALUES(0x3fffc00000), ONE_NODE },
	/* Intel lists none. It comes between those two, which agree. */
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

int cache_offcore_find(const struct rawpmu_catalog *catalog, const struct core *core,
		       enum cache_unit unit, enum cache_count count,
		       struct rawpmu_encoding *encoding)
{
	const char *table = catalog->model ? catalog->model->table : NULL;
	const char *name = names[unit == NODE][count];

	for (size_t i = 0; table && i < ARRAY_SIZE(models); i++) {
		if (strcmp(models[i].table, table) != 0 ||
		    (models[i].unit && models[i].unit != core->unit))
			continue;
		encoding->config = core->uarch->offcore[0];
		encoding->config1 = (unit == NODE ? models[i].node : models[i].llc)[count];
		place_selector(catalog, core, encoding);
		return encoding->config1 != 0;
	}
	/* A later model needs only its table. */
	return name ? tables_find(catalog, core, name, encoding) : 0;
}
