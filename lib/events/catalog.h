/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A catalog, and the parts that resolve names in it. */
#ifndef RAWPMU_EVENTS_CATALOG_H
#define RAWPMU_EVENTS_CATALOG_H

#include "cache-codes.h"
#include "core/failure.h"
#include "cpu.h"
#include "index.h"
#include "models.h"
#include "rawpmu-events.h"

#define GET_TABLES	"run 'make event-tables' in rawpmu's source tree"

struct core {
	uint8_t type;		/* as encodings report it */
	uint8_t unit;		/* differs on a hybrid model with one type enabled */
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
	struct index installed, files;
	size_t nr_layers;
	struct layer *layers;		/* an earlier one hides a later one's names */
	char note[RAWPMU_ERROR_SIZE];
};

#define for_each_core(core, catalog) \
	for ((core) = (catalog)->cores; (core) < (catalog)->cores + (catalog)->nr_cores; (core)++)

#define for_each_layer(layer, catalog) \
	for ((layer) = (catalog)->layers; (layer) < (catalog)->layers + (catalog)->nr_layers; \
	     (layer)++)

/* catalog.c */
const struct core *catalog_core(const struct rawpmu_catalog *catalog, unsigned int type);

__attribute__((__format__(printf, 2, 3)))
void catalog_add_note(struct rawpmu_catalog *catalog, const char *format, ...);

/* event-files.c: adds a user's file or folder to catalog->files. */
int event_files_load(struct rawpmu_catalog *catalog, const char *path);

/*
 * The sources of names. A find takes a name in lower case, fills in a zeroed
 * encoding, and returns 1 if it has the name, 0 if not and -1 for a failure.
 */
typedef int find_fn(const struct rawpmu_catalog *catalog, const struct core *core,
		    const char *name, struct rawpmu_encoding *encoding);
typedef int walk_fn(const struct rawpmu_catalog *catalog, const struct core *core,
		    rawpmu_event_visitor *visit, void *arg);

find_fn tables_find, generic_find, cache_find, pfm_find;
walk_fn tables_walk, generic_walk, cache_walk, presets_walk;

/* Whether other CPUs have the name. */
bool generic_is_name(const char *name);
bool cache_is_name(const char *name);

/* cache-offcore.c: LLC or NODE, as Intel's events have them. Returns as a find does. */
int cache_offcore_find(const struct rawpmu_catalog *catalog, const struct core *core,
		       enum cache_unit unit, enum cache_count count,
		       struct rawpmu_encoding *encoding);

/* uncore.c. A core's event may have the same name, so look for that first. */
bool uncore_is_name(const struct rawpmu_catalog *catalog, const char *name);
bool uncore_is_pmu(const char *pmu);
int fail_uncore(void);

/* tables.c: the general counters that the tables allow a selector, or 0. */
uint32_t tables_counters(const struct rawpmu_catalog *catalog, const struct core *core,
			 uint64_t config);

/* presets.c: appends the preset's encodings. Returns as a find does. */
int presets_find(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
		 struct rawpmu_event *event);

/* presets.c: whether the user gave presets, but none for this CPU. */
bool presets_are_for_others(const struct rawpmu_catalog *catalog);

/* Whether this CPU has any, installed or from a file. */
bool presets_exist(const struct rawpmu_catalog *catalog);

/* resolve.c: a name with any modifiers, which is no preset. Returns as a find does. */
int resolve_native(const struct rawpmu_catalog *catalog, const struct core *core,
		   const char *text, struct rawpmu_encoding *encoding);

/* resolve.c: any name or rNNNN, on one core type or, with NULL, on all. */
int resolve_name(const struct rawpmu_catalog *catalog, const struct core *only, const char *text,
		 struct rawpmu_event *event);

/* terms.c: PMU/TERM,.../, given its two parts. It cuts them up. */
int terms_parse(const struct rawpmu_catalog *catalog, const char *pmu, char *text,
		struct rawpmu_event *event);

/* nearest.c: fails with the closest names. */
int fail_unknown_name(const struct rawpmu_catalog *catalog, const struct core *only,
		      const char *name);

/* placement.c: chooses counters and the extra register for a bare selector. */
void place_selector(const struct rawpmu_catalog *catalog, const struct core *core,
		    struct rawpmu_encoding *encoding);

/* placement.c: the register, other than offcore, that the selector can read. */
enum rawpmu_event_extra place_other_extra(uint64_t config);

/* placement.c: completes an encoding once its selector is final. */
void place_finish(const struct rawpmu_catalog *catalog, const struct core *core,
		  struct rawpmu_encoding *encoding);

#endif
