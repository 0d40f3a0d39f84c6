/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A catalog: one CPU, its types of core, and the event tables that apply to it. */
#ifndef RAWPMU_EVENTS_CATALOG_CATALOG_H
#define RAWPMU_EVENTS_CATALOG_CATALOG_H

#include "core/failure.h"
#include "events/cpu/models.h"
#include "events/tables/index.h"
#include "rawpmu-events.h"

/* One type of core. A CPU that is not hybrid has a single one. */
struct core {
	uint8_t type;		/* RAWPMU_EVENT_CPU_* on a hybrid, otherwise 0 */
	/* Selects events in the tables. Not 0 on a hybrid model that runs with one type. */
	uint8_t table_type;
	const struct uarch *uarch;
};

/* A table that applies to the CPU. */
struct layer {
	const struct index *index;
	const struct index_table *table;
};

struct rawpmu_catalog {
	struct cpu cpu;
	const struct model *model;	/* NULL if unlisted */
	unsigned int nr_cores;
	struct core cores[3];
	struct index installed;		/* the tables that came with the library */
	struct index files;		/* the user's event files */
	size_t nr_layers;
	struct layer *layers;		/* an earlier one hides a later one's names */
	char note[RAWPMU_ERROR_SIZE];
};

#define for_each_core(core, catalog) \
	for ((core) = (catalog)->cores; (core) < (catalog)->cores + (catalog)->nr_cores; (core)++)

#define for_each_layer(layer, catalog) \
	for ((layer) = (catalog)->layers; (layer) < (catalog)->layers + (catalog)->nr_layers; \
	     (layer)++)

/* The core of that type, or the first one if there is none. */
const struct core *catalog_core(const struct rawpmu_catalog *catalog, unsigned int type);

/* Adds a clause to what rawpmu_catalog_note() returns. */
__attribute__((__format__(printf, 2, 3)))
void catalog_add_note(struct rawpmu_catalog *catalog, const char *format, ...);

#endif
