// SPDX-License-Identifier: LGPL-2.1-or-later
/* Loads what a user's file or folder holds for the catalog's CPU. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "array-size.h"
#include "events/catalog/event-files.h"
#include "events/cpu/core-type.h"
#include "events/tables/load.h"
#include "events/tables/map.h"

/* How many folders above a file its map may be: perf has arm/neoverse-v1/FILE. */
#define MAX_MAP_DISTANCE	3

static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
	return snprintf(path, PATH_MAX, "%s/%s", folder, name + (*name == '/')) < PATH_MAX;
}

static bool has_map(const char *folder)
{
	char path[PATH_MAX];

	return join(path, folder, MAP_FILE) && !access(path, F_OK);
}

/* Grows with every event, preset or metric that is added. */
static size_t size_of_names(const struct index *index)
{
	return index->sections[INDEX_EVENTS].size + index->sections[INDEX_PRESETS].size +
	       index->sections[INDEX_METRICS].size;
}

static int load_table(struct rawpmu_catalog *catalog, const char *path, unsigned int core_type,
		      const char *map_folder)
{
	struct loader loader = {
		.index = &catalog->files,
		.arch = catalog->cpu.arch,
		.vendor = catalog->cpu.vendor,
		.core_type = core_type,
		.standard_folder = map_folder,
	};
	size_t before = size_of_names(loader.index);
	int failed = load_path(&loader, path);

	loader_end(&loader);
	if (failed)
		return -1;
	if (size_of_names(loader.index) == before)
		return rawpmu_fail(EINVAL, "%s holds no core events, presets or metrics%s", path,
				   loader.saw_uncore ? ", only uncore events: use perf" : "");
	index_end_table(loader.index, path);
	return index_check(loader.index, path);
}

static int load_row(struct rawpmu_catalog *catalog, const char *folder, const struct index *map,
		    const struct index_row *row)
{
	const char *name = index_string(map, row->table);
	char path[PATH_MAX], flat[PATH_MAX];

	if (!join(path, folder, name))
		return rawpmu_fail(ENAMETOOLONG, "%s: %m", folder);
	if (!row->is_metrics && map_row_is_catch_all(map, row, &catalog->cpu) && !catalog->model)
		catalog_add_note(catalog, "%s/" MAP_FILE " gives %s to the whole family of %s",
				 folder, name, catalog->cpu.id);
	/* People download Intel's files into one folder. */
	if (access(path, F_OK) && join(flat, folder, basename(name)) && !access(flat, F_OK))
		return load_table(catalog, flat, row->core_type, folder);
	/* They may have left the metrics out. */
	if (row->is_metrics && access(path, F_OK))
		return 0;
	return load_table(catalog, path, row->core_type, folder);
}

/* For each core type, loads the events and the metrics of the first row that matches. */
static int load_matching_rows(struct rawpmu_catalog *catalog, const char *folder,
			      const struct index *map)
{
	bool loaded[UINT8_MAX + 1][2] = {}, any = false;
	const struct index_row *row;

	index_for_each(row, map, INDEX_ROWS) {
		if (loaded[row->core_type][row->is_metrics] ||
		    !map_row_matches(map, row, &catalog->cpu))
			continue;
		if (load_row(catalog, folder, map, row))
			return -1;
		loaded[row->core_type][row->is_metrics] = true;
		any |= !row->is_metrics;
	}
	if (!any)
		return rawpmu_fail(ENOENT,
				   "%s/" MAP_FILE " does not list %s: give --cpu, or the event file itself",
				   folder, catalog->cpu.id);
	return 0;
}

static int load_mapped(struct rawpmu_catalog *catalog, const char *folder)
{
	struct index map = {};
	int failed = map_load(&map, folder) ?: load_matching_rows(catalog, folder, &map);

	index_free(&map);
	return failed;
}

/* Whether the map's name for a table is one of the path's last components. */
static bool row_names_path(const struct index *map, const struct index_row *row, const char *path)
{
	const char *name = basename(index_string(map, row->table));
	size_t length = strlen(name);

	for (; length && (path = strchr(path, '/')); path++)
		if (!strncmp(path + 1, name, length) && strchr("/", path[1 + length]))
			return true;
	return false;
}

/* A map above a table gives the table's core type, and shows if it is for another CPU. */
static void check_against_map(struct rawpmu_catalog *catalog, const char *folder,
			      const char *below, unsigned int *core_type)
{
	const struct index_row *row, *match = NULL;
	struct index map = {};
	bool is_ours = false;

	/* The user did not ask for this map, so a broken one is no error. */
	if (!map_load(&map, folder)) {
		index_for_each(row, &map, INDEX_ROWS) {
			if (!is_ours && row_names_path(&map, row, below)) {
				is_ours = map_row_matches(&map, row, &catalog->cpu);
				match = is_ours || !match ? row : match;
			}
		}
	}
	if (match && !*core_type)
		*core_type = match->core_type;
	if (match && !is_ours)
		catalog_add_note(catalog, "%s is for %s, not for %s", below + 1,
				 index_string(&map, match->pattern), catalog->cpu.id);
	index_free(&map);
}

static int load_unmapped(struct rawpmu_catalog *catalog, const char *path, unsigned int core_type)
{
	char real[PATH_MAX], folder[PATH_MAX], *slash;

	if (realpath(path, real)) {
		snprintf(folder, sizeof(folder), "%s", real);
		for (int i = 0; i < MAX_MAP_DISTANCE && (slash = strrchr(folder, '/')); i++) {
			*slash = '\0';
			if (has_map(folder)) {
				check_against_map(catalog, folder, real + strlen(folder),
						  &core_type);
				return load_table(catalog, path, core_type, folder);
			}
		}
	}
	return load_table(catalog, path, core_type, NULL);
}

int event_files_load(struct rawpmu_catalog *catalog, const char *path)
{
	/* Where perf's folders for each architecture may be, relative to the given one. */
	static const char *const below[] = { "", "/arch", "/tools/perf/pmu-events/arch" };
	unsigned int core_type = core_type_take_prefix(&path);
	char folder[PATH_MAX];

	if (!*path || strlen(path) >= PATH_MAX - NAME_MAX)
		return rawpmu_fail(EINVAL, "the event file's name is empty or too long");
	if (!strcmp(basename(path), MAP_FILE)) {
		snprintf(folder, sizeof(folder), "%.*s.", (int)(basename(path) - path), path);
		return load_mapped(catalog, folder);
	}
	if (has_map(path))
		return load_mapped(catalog, path);
	for (size_t i = 0; i < ARRAY_SIZE(below); i++) {
		snprintf(folder, sizeof(folder), "%s%s/%s", path, below[i],
			 arch_name(catalog->cpu.arch));
		if (has_map(folder))
			return load_mapped(catalog, folder);
	}
	return load_unmapped(catalog, path, core_type);
}
