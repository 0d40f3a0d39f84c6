// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens a catalog: identifies the CPU, and chooses its tables and types of core. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/catalog/catalog.h"
#include "events/catalog/event-files.h"
#include "events/catalog/presets.h"
#include "events/cpu/identify.h"
#include "events/tables/map.h"

/* Below the library's own folder, in the build tree and once installed. */
#define INDEX_FILE	"rawpmu/events.index"

static int map_installed(struct rawpmu_catalog *catalog)
{
	char path[PATH_MAX];
	Dl_info library;

	if (!dladdr(map_installed, &library))
		return 0;
	snprintf(path, sizeof(path), "%.*s" INDEX_FILE,
		 (int)(basename(library.dli_fname) - library.dli_fname), library.dli_fname);
	return index_map(&catalog->installed, path);
}

/* The name of the installed table for this very model, or NULL. */
static const char *listed_table(const struct rawpmu_catalog *catalog)
{
	const char *table = catalog->model ? catalog->model->table : NULL;
	const struct index *index = &catalog->installed;
	const struct index_row *row;

	/* Try our own list first: it knows more AMD models, and needs no regcomp(). */
	if (table && index_table_named(index, table))
		return table;
	index_for_each(row, index, INDEX_ROWS)
		if (map_row_matches(index, row, &catalog->cpu) &&
		    !map_row_is_catch_all(index, row, &catalog->cpu))
			return index_string(index, row->table);
	return NULL;
}

/* Returns the name of the installed table to use, or NULL. */
static const char *choose_table(struct rawpmu_catalog *catalog)
{
	const char *name = listed_table(catalog), *id = catalog->cpu.id;

	if (name || catalog->files.sections[INDEX_EVENTS].size)
		return name;
	if (!catalog->model && catalog->cpu.zen) {
		catalog->model = model_of_zen(catalog->cpu.zen);
		catalog_add_note(catalog,
				 "no table lists %s: using Zen %u's events, as its CPUID suggests; --events-file gives it its own",
				 id, catalog->cpu.zen);
		return catalog->model->table;
	}
	if (!catalog->model)
		catalog_add_note(catalog,
				 "no table lists %s: only architectural events have names; --events-file adds more",
				 id);
	else if (rawpmu_catalog_has_tables(catalog) && !catalog->model->pmu)
		catalog_add_note(catalog,
				 "no table lists %s: only generic events have names; --events-file adds more",
				 id);
	return NULL;
}

static void add_layer(struct rawpmu_catalog *catalog, const struct index *index,
		      const struct index_table *table)
{
	if (table)
		catalog->layers[catalog->nr_layers++] = (struct layer){ index, table };
}

/* Some Arm tables, such as Kunpeng's, leave the architecture's events to perf's driver. */
static bool lacks_common_events(const struct rawpmu_catalog *catalog)
{
	const struct layer *layer;

	for_each_layer(layer, catalog)
		if (index_find(layer->index, layer->table, "inst_retired", 0))
			return false;
	return true;
}

static int choose_layers(struct rawpmu_catalog *catalog)
{
	const struct index_table *files = catalog->files.sections[INDEX_TABLES].data;
	size_t nr_files = catalog->files.sections[INDEX_TABLES].size / sizeof(*files);
	const struct index *installed = &catalog->installed;
	const char *name = choose_table(catalog);
	char supplement[NAME_MAX];

	catalog->layers = calloc(nr_files + 3, sizeof(*catalog->layers));
	if (!catalog->layers)
		return rawpmu_fail(ENOMEM, "cannot hold the event tables: %m");
	while (nr_files)
		add_layer(catalog, &catalog->files, &files[--nr_files]);
	if (name) {
		snprintf(supplement, sizeof(supplement), SUPPLEMENT_PREFIX "%s", name);
		add_layer(catalog, installed, index_table_named(installed, name));
		add_layer(catalog, installed, index_table_named(installed, supplement));
	}
	if (catalog->cpu.arch == ARCH_ARM64 && lacks_common_events(catalog))
		add_layer(catalog, installed, index_table_named(installed, PMUV3_TABLE));
	return 0;
}

/* The first layer with an event of that core type. If only is set, just its layers count. */
static const struct layer *layer_with_type(const struct rawpmu_catalog *catalog,
					   unsigned int core_type, const struct index *only)
{
	const struct layer *layer;

	for_each_layer(layer, catalog) {
		const struct index_event *events = index_events(layer->index, layer->table);

		if (only && layer->index != only)
			continue;
		for (uint32_t i = 0; i < layer->table->count; i++)
			if (events[i].core_type == core_type)
				return layer;
	}
	return NULL;
}

/* CPUID decides on this machine. For another, the list of models does, or else the tables. */
static bool is_hybrid(const struct rawpmu_catalog *catalog)
{
	const struct index *only = catalog->model ? &catalog->files : NULL;
	const struct cpu *cpu = &catalog->cpu;
	bool big, small;

	if (cpu->is_host && (cpu->is_hybrid || cpu->core_type))
		return cpu->is_hybrid;
	if (catalog->model && catalog->model->atom)
		return !cpu->is_host;
	big = layer_with_type(catalog, RAWPMU_EVENT_CPU_CORE, only);
	small = layer_with_type(catalog, RAWPMU_EVENT_CPU_ATOM, only);
	return catalog->model || cpu->is_host ? big && small : big || small;
}

static void add_core(struct rawpmu_catalog *catalog, uint8_t type, const struct uarch *uarch)
{
	catalog->cores[catalog->nr_cores++] = (struct core){ type, type, uarch };
}

static int choose_cores(struct rawpmu_catalog *catalog)
{
	const struct model *model = catalog->model;
	const struct uarch *big = model ? model->uarch : architectural_uarch(&catalog->cpu);
	const struct uarch *small = model && model->atom ? model->atom : big;
	unsigned int core_type = catalog->cpu.core_type;
	const struct layer *untyped;

	if (!is_hybrid(catalog)) {
		/* Some models are sold, or booted, with only the P-cores of a hybrid's table. */
		if (!core_type && model &&
		    (model->atom || layer_with_type(catalog, RAWPMU_EVENT_CPU_CORE, NULL)))
			core_type = RAWPMU_EVENT_CPU_CORE;
		catalog->nr_cores = 1;
		catalog->cores[0].table_type = core_type;
		catalog->cores[0].uarch = core_type == RAWPMU_EVENT_CPU_ATOM ? small : big;
		if (core_type == RAWPMU_EVENT_CPU_LOWPOWER)
			catalog->cores[0].uarch = model && model->low_power ? model->low_power : small;
		return 0;
	}
	add_core(catalog, RAWPMU_EVENT_CPU_CORE, big);
	add_core(catalog, RAWPMU_EVENT_CPU_ATOM, small);
	if (model && model->low_power)
		add_core(catalog, RAWPMU_EVENT_CPU_LOWPOWER, model->low_power);
	else if (!model && layer_with_type(catalog, RAWPMU_EVENT_CPU_LOWPOWER, NULL))
		add_core(catalog, RAWPMU_EVENT_CPU_LOWPOWER, small);
	untyped = layer_with_type(catalog, 0, &catalog->files);
	if (untyped)
		return rawpmu_fail(EINVAL,
				   "%s does not say which core type its events are for: put cpu_core:%s or cpu_atom: before its name",
				   index_string(untyped->index, untyped->table->name),
				   catalog->nr_cores > 2 ? ", cpu_lowpower:" : "");
	return 0;
}

static int fill(struct rawpmu_catalog *catalog, const char *cpu, const char *const *files)
{
	if (cpu_identify(&catalog->cpu, cpu) || map_installed(catalog))
		return -1;
	catalog->model = model_of(&catalog->cpu);
	for (; files && *files; files++)
		if (event_files_load(catalog, *files))
			return -1;
	if (choose_layers(catalog))
		return -1;
	if (presets_are_for_others(catalog))
		catalog_add_note(catalog, "none of the presets given is for %s", catalog->cpu.id);
	return choose_cores(catalog);
}

struct rawpmu_catalog *rawpmu_catalog_open(const char *cpu, const char *const *files)
{
	struct rawpmu_catalog *catalog = calloc(1, sizeof(*catalog));

	if (!catalog) {
		rawpmu_fail(ENOMEM, "cannot hold the event tables: %m");
		return NULL;
	}
	if (fill(catalog, cpu, files)) {
		rawpmu_catalog_close(catalog);
		return NULL;
	}
	return catalog;
}

void rawpmu_catalog_close(struct rawpmu_catalog *catalog)
{
	if (!catalog)
		return;
	index_free(&catalog->installed);
	index_free(&catalog->files);
	free(catalog->layers);
	free(catalog);
}
