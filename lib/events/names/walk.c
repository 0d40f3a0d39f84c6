// SPDX-License-Identifier: LGPL-2.1-or-later
/* Lists a catalog's names. */
#include "array-size.h"
#include "events/catalog/assign.h"
#include "events/cpu/selector.h"
#include "events/names/non-core.h"
#include "events/names/preset-events.h"
#include "events/names/sources.h"

/* Presets are last, so that a search by code can leave them out: they have no code. */
static walk_fn * const sources[] = {
	generic_walk, topdown_walk, cache_walk, tables_walk, presets_walk,
};

struct walk {
	const struct rawpmu_catalog *catalog;
	const struct core *core;
	uint64_t code_mask, code;
	rawpmu_event_visitor *visit;
	void *arg;
};

static bool has_code(const struct walk *walk, uint64_t config)
{
	return (config & walk->code_mask) == walk->code;
}

static int finish_and_visit(const struct rawpmu_event_info *found, void *arg)
{
	struct rawpmu_event_info info = *found;
	struct rawpmu_encoding *encoding = &info.encoding;
	const struct walk *walk = arg;

	encoding->user = true;
	encoding->kernel = true;
	assign_finish(walk->catalog, walk->core, encoding);
	if (has_code(walk, encoding->config) ||
	    (encoding->second_config && has_code(walk, encoding->second_config)))
		return walk->visit(&info, walk->arg);
	return 0;
}

static int walk_sources(struct walk *walk, unsigned int core_type, bool with_presets)
{
	const struct core *core;
	int stop = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sources) - !with_presets; i++) {
		for_each_core(core, walk->catalog) {
			walk->core = core;
			if (!stop && (!core_type || !core->type || core->type == core_type))
				stop = sources[i](walk->catalog, core, finish_and_visit, walk);
		}
	}
	return stop;
}

int rawpmu_catalog_walk(const struct rawpmu_catalog *catalog, rawpmu_event_visitor *visit,
			void *arg)
{
	struct walk walk = { .catalog = catalog, .visit = visit, .arg = arg };

	return walk_sources(&walk, RAWPMU_EVENT_ANY_CORE, true) ?:
	       non_core_walk(catalog, visit, arg);
}

int rawpmu_catalog_find_code(const struct rawpmu_catalog *catalog, unsigned int core_type,
			     uint64_t config, rawpmu_event_visitor *visit, void *arg)
{
	struct walk walk = { .catalog = catalog, .visit = visit, .arg = arg };

	walk.code_mask = selector_code_mask(catalog->cpu.vendor);
	walk.code = config & walk.code_mask;
	return walk_sources(&walk, core_type, false);
}
