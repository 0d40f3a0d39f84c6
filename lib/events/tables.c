// SPDX-License-Identifier: LGPL-2.1-or-later
/* Names from the tables that apply to the CPU. */
#include <errno.h>

#include "catalog.h"
#include "selector.h"

static void encode(const struct rawpmu_catalog *catalog, const struct core *core,
		   const struct index_event *event, struct rawpmu_encoding *encoding)
{
	encoding->config = event->config;
	encoding->config1 = event->config1;
	encoding->second_config = event->second_code;
	encoding->general = event->general;
	encoding->extra = event->extra;
	encoding->offcore = event->offcore;
	/* Atom tables give one code for both registers, and leave the second's to the core. */
	if (event->second_code == 0x1b7)
		encoding->second_config = core->uarch->offcore[1] == 0x1bb ? 0x1bb : 0x2b7;
	/* A bare OFFCORE_RESPONSE names no register, yet reads one. */
	if (!event->extra && core->uarch->offcore[0] && event->config == core->uarch->offcore[0])
		place_selector(catalog, core, encoding);
}

static const struct index_event *first_named(const struct rawpmu_catalog *catalog,
					     const struct core *core, const char *name)
{
	const struct layer *layer;

	for_each_layer(layer, catalog) {
		const struct index_event *event;

		event = index_find(layer->index, layer->table, name, core->unit);
		if (event)
			return event;
	}
	return NULL;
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
	encode(catalog, core, event, encoding);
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
			encode(catalog, core, event, &info.encoding);
			stop = visit(&info, arg);
		}
	}
	return stop;
}

/* Goes by the closest events: those with its selector, its unit mask, or its code. */
uint32_t tables_counters(const struct rawpmu_catalog *catalog, const struct core *core,
			 uint64_t config)
{
	uint32_t same_selector = 0, same_umask = 0, same_code = 0;
	const struct layer *layer;

	for_each_layer(layer, catalog) {
		const struct index_event *event = index_events(layer->index, layer->table);

		for (uint32_t i = 0; i < layer->table->count; i++, event++) {
			uint64_t difference = event->config ^ config;

			if (difference & 0xff ||
			    (event->unit && core->unit && event->unit != core->unit))
				continue;
			same_code |= event->general;
			if (!(difference & SELECTOR_INTEL_UMASK))
				same_umask |= event->general;
			if (!difference)
				same_selector |= event->general;
		}
	}
	return same_selector ?: same_umask ?: same_code;
}
