// SPDX-License-Identifier: LGPL-2.1-or-later
/* perf's cache names, such as L1-dcache-load-misses: a cache, an operation and a result. */
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "events/catalog/assign.h"
#include "events/cpu/cache-codes.h"
#include "events/names/sources.h"

#define MAX_SPELLINGS	6

/* The first spelling of each is the one that rawpmu_catalog_walk() shows. */
static const char *const units[NR_CACHE_UNITS][MAX_SPELLINGS] = {
	[L1D] = { "L1-dcache", "l1-data", "l1-d", "l1d" },
	[L1I] = { "L1-icache", "l1-instruction", "l1-i", "l1i" },
	[LLC] = { "LLC", "l2", "ll" },
	[DTLB] = { "dTLB", "d-tlb", "data-tlb" },
	[ITLB] = { "iTLB", "i-tlb", "instruction-tlb" },
	[BPU] = { "branch", "branches", "bpu", "btb", "bpc" },
	[NODE] = { "node" },
};

static const char *const operations[][MAX_SPELLINGS] = {
	{ "load", "loads", "read" },
	{ "store", "stores", "write" },
	{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
};

static const char *const results[][MAX_SPELLINGS] = {
	{ "refs", "reference", "ops", "access" },
	{ "misses", "miss" },
};

/* Takes one word and its dash off the name, and returns its row or -1. */
static int take_word(const char **name, const char *const rows[][MAX_SPELLINGS], int nr_rows)
{
	for (int row = 0; row < nr_rows; row++) {
		for (int i = 0; i < MAX_SPELLINGS && rows[row][i]; i++) {
			size_t length = strlen(rows[row][i]);
			const char *word = *name;

			if (strncasecmp(word, rows[row][i], length) != 0)
				continue;
			if (!word[length] || (word[length] == '-' && word[length + 1])) {
				*name += length + !!word[length];
				return row;
			}
		}
	}
	return -1;
}

static bool parse_name(const char *name, int *unit, int *count)
{
	int operation, result;

	/* "branches" and "branch-misses" fit the pattern, but are generic events. */
	if (generic_is_name(name))
		return false;
	*unit = take_word(&name, units, NR_CACHE_UNITS);
	operation = take_word(&name, operations, ARRAY_SIZE(operations));
	result = take_word(&name, results, ARRAY_SIZE(results));
	if (operation < 0)
		operation = take_word(&name, operations, ARRAY_SIZE(operations));
	*count = (operation < 0 ? LOADS : 2 * operation) + (result > 0);
	return *unit >= 0 && !*name;
}

bool cache_is_name(const char *name)
{
	int unit, count;

	return parse_name(name, &unit, &count);
}

static int find_offcore(const struct rawpmu_catalog *catalog, const struct core *core,
			enum cache_unit unit, enum cache_count count,
			struct rawpmu_encoding *encoding)
{
	const char *table = catalog->model ? catalog->model->table : NULL;
	const char *name = cache_offcore_name(unit, count);

	/* A model that is newer than our list may have the event in its table. */
	if (!table ||
	    !cache_offcore_value(table, core->table_type, unit, count, &encoding->config1))
		return name ? tables_find(catalog, core, name, encoding) : 0;
	encoding->config = core->uarch->offcore[0];
	assign_counters(catalog, core, encoding);
	return encoding->config1 != 0;
}

int cache_find(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
	       struct rawpmu_encoding *encoding)
{
	const struct uarch *uarch = core->uarch;
	int unit, count;
	uint64_t code;

	if (!parse_name(name, &unit, &count))
		return 0;
	if ((unit == LLC || unit == NODE) && cache_offcore_varies(uarch->cache))
		return find_offcore(catalog, core, unit, count, encoding);
	code = cache_code(uarch->cache, unit, count);
	if (!code)
		return 0;
	if ((unit == LLC || unit == NODE) && uarch->offcore[0]) {
		encoding->config = uarch->offcore[0];
		encoding->config1 = code;
	} else {
		encoding->config = code;
	}
	assign_counters(catalog, core, encoding);
	return 1;
}

int cache_walk(const struct rawpmu_catalog *catalog, const struct core *core,
	       rawpmu_event_visitor *visit, void *arg)
{
	static const char *const descriptions[NR_CACHE_UNITS] = {
		"level 1 data cache", "level 1 instruction cache", "last-level cache", "data TLB",
		"instruction TLB", "branch predictor", "local memory node",
	};
	int stop = 0;

	for (int i = 0; i < NR_CACHE_UNITS * NR_CACHE_COUNTS && !stop; i++) {
		int unit = i / NR_CACHE_COUNTS, operation = i % NR_CACHE_COUNTS / 2, misses = i % 2;
		char name[64], summary[64];
		struct rawpmu_event_info info = {
			.name = name,
			.summary = summary,
			.details = "",
			.source = "cache",
		};

		snprintf(name, sizeof(name), "%s-%s%s", units[unit][0],
			 operations[operation][!misses], misses ? "-misses" : "");
		snprintf(summary, sizeof(summary), "The %s that %s the %s",
			 operations[operation][1],
			 misses ? "miss" : "reach", descriptions[unit]);
		if (cache_find(catalog, core, name, &info.encoding) > 0)
			stop = visit(&info, arg);
	}
	return stop;
}
