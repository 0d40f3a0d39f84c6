// SPDX-License-Identifier: LGPL-2.1-or-later
/* The names in the catalog's event tables. */
#include <errno.h>

#include "events/catalog/assign.h"
#include "events/cpu/intel.h"
#include "events/names/sources.h"

void tables_add_frontend(const struct rawpmu_catalog *catalog, const struct core *core,
			 const char *name, struct rawpmu_encoding *encoding)
{
	const struct layer *layer;

	if (intel_frontend_or_ldlat(encoding->config) != RAWPMU_EVENT_FRONTEND)
		return;
	for_each_layer(layer, catalog) {
		const struct index_event *event;

		event = index_find(layer->index, layer->table, name, core->table_type);
		if (!encoding->extra && event && event->config == encoding->config &&
		    event->extra == RAWPMU_EVENT_FRONTEND) {
			encoding->extra = event->extra;
			encoding->config1 = event->config1;
		}
	}
}

static void encode(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
		   const struct index_event *event, struct rawpmu_encoding *encoding)
{
	encoding->config = event->config;
	encoding->config1 = event->config1;
	encoding->second_config = intel_second_offcore_code(core->uarch, event->second_code);
	encoding->general = event->general;
	encoding->extra = event->extra;
	encoding->offcore = event->offcore;
	/* The plain OFFCORE_RESPONSE event lists no register, but reads one. */
	if (!event->extra && core->uarch->offcore[0] && event->config == core->uarch->offcore[0])
		assign_counters(catalog, core, encoding);
	if (!event->extra)
		tables_add_frontend(catalog, core, name, encoding);
}

static const struct index_event *first_named(const struct rawpmu_catalog *catalog,
					     const struct core *core, const char *name)
{
	const struct layer *layer;

	for_each_layer(layer, catalog) {
		const struct index_event *event;

		event = index_find(layer->index, layer->table, name, core->table_type);
		if (event)
			return event;
	}
	return NULL;
}

bool tables_have(const struct rawpmu_catalog *catalog, const char *name)
{
	const struct core *core;

	for_each_core(core, catalog)
		if (first_named(catalog, core, name))
			return true;
	return false;
}

int tables_find(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
		struct rawpmu_encoding *encoding)
{
	const struct index_event *event = first_named(catalog, core, name);

	if (!event)
		return 0;
	if (event->extra == INDEX_UNKNOWN_EXTRA)
		return rawpmu_fail(EOPNOTSUPP,
				   "it needs an extra register that rawpmu does not know");
	encode(catalog, core, name, event, encoding);
	return 1;
}

int tables_walk(const struct rawpmu_catalog *catalog, const struct core *core,
		rawpmu_event_visitor *visit, void *arg)
{
	const struct layer *layer;
	int stop = 0;

	for_each_layer(layer, catalog) {
		const struct index *index = layer->index;
		const struct index_event *event = index_events(index, layer->table);

		for (uint32_t i = 0; i < layer->table->count && !stop; i++, event++) {
			struct rawpmu_event_info info = {
				.name = index_string(index, event->name),
				.summary = index_string(index, event->summary),
				.details = index_string(index, event->details),
				.source = index_string(index, layer->table->name),
				.deprecated = event->deprecated,
			};

			if (event->extra == INDEX_UNKNOWN_EXTRA ||
			    event != first_named(catalog, core, info.name))
				continue;
			encode(catalog, core, info.name, event, &info.encoding);
			stop = visit(&info, arg);
		}
	}
	return stop;
}
