// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds what a user's file or folder holds for the catalog's CPU. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "catalog.h"
#include "load.h"
#include "map.h"
#include "text.h"

/* Intel keeps a file in PTL/events/, and perf in arm/neoverse-v1/. */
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

static size_t count_names(const struct index *index)
{
	return index->sections[INDEX_EVENTS].size + index->sections[INDEX_PRESETS].size;
}

static int load_table(struct rawpmu_catalog *catalog, const char *path, unsigned int unit,
		      const char *map_folder)
{
	struct loader loader = {
		.index = &catalog->files,
		.arch = catalog->cpu.arch,
		.unit = unit,
		.standard_folder = map_folder,
	};
	size_t before = count_names(loader.index);
	int failed = load_path(&loader, path);

	load_end(&loader);
	if (failed)
		return -1;
	if (count_names(loader.index) == before)
		return rawpmu_fail(EINVAL, "%s holds no core events and no presets%s", path,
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
	if (map_row_is_catch_all(map, row, &catalog->cpu) && !catalog->model)
		catalog_add_note(catalog, "%s/" MAP_FILE " gives %s to the whole family of %s",
				 folder, name, catalog->cpu.id);
	/* People download Intel's files into one folder. */
	if (access(path, F_OK) && join(flat, folder, basename(name)) && !access(flat, F_OK))
		return load_table(catalog, flat, row->unit, folder);
	return load_table(catalog, path, row->unit, folder);
}

/* The first row that matches counts, for each core type. */
static int load_matching_rows(struct rawpmu_catalog *catalog, const char *folder,
			      const struct index *map)
{
	bool loaded[UINT8_MAX + 1] = {}, any = false;
	const struct index_row *row;

	index_for_each(row, map, INDEX_ROWS) {
		if (loaded[row->unit] || !map_row_matches(map, row, &catalog->cpu))
			continue;
		if (load_row(catalog, folder, map, row))
			return -1;
		loaded[row->unit] = true;
		any = true;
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
static bool row_names(const struct index *map, const struct index_row *row, const char *path)
{
	const char *name = basename(index_string(map, row->table));
	size_t length = strlen(name);

	for (; length && (path = strchr(path, '/')); path++)
		if (!strncmp(path + 1, name, length) && strchr("/", path[1 + length]))
			return true;
	return false;
}

/* A map above a table tells its core type, and whether it is this CPU's. */
static void ask_map(struct rawpmu_catalog *catalog, const char *folder, const char *below,
		    unsigned int *unit)
{
	const struct index_row *row, *owner = NULL;
	struct index map = {};
	bool is_ours = false;

	/* The user did not ask for this map, so a broken one only tells nothing. */
	if (!map_load(&map, folder)) {
		index_for_each(row, &map, INDEX_ROWS) {
			if (!is_ours && row_names(&map, row, below)) {
				is_ours = map_row_matches(&map, row, &catalog->cpu);
				owner = is_ours || !owner ? row : owner;
			}
		}
	}
	if (owner && !*unit)
		*unit = owner->unit;
	if (owner && !is_ours)
		catalog_add_note(catalog, "%s is for %s, not for %s", below + 1,
				 index_string(&map, owner->pattern), catalog->cpu.id);
	index_free(&map);
}

static int load_unmapped(struct rawpmu_catalog *catalog, const char *path, unsigned int unit)
{
	char real[PATH_MAX], folder[PATH_MAX], *slash;

	if (realpath(path, real)) {
		snprintf(folder, sizeof(folder), "%s", real);
		for (int i = 0; i < MAX_MAP_DISTANCE && (slash = strrchr(folder, '/')); i++) {
			*slash = '\0';
			if (has_map(folder)) {
				ask_map(catalog, folder, real + strlen(folder), &unit);
				return load_table(catalog, path, unit, folder);
			}
		}
	}
	return load_table(catalog, path, unit, NULL);
}

static unsigned int take_unit_prefix(const char **path)
{
	size_t length = strcspn(*path, ":");
	unsigned int unit = (*path)[length] ? unit_named(*path, length) : 0;

	if (unit)
		*path += length + 1;
	return unit;
}

int event_files_load(struct rawpmu_catalog *catalog, const char *path)
{
	/* From a folder with a map, up to the root of Linux's tree. */
	static const char *const below[] = { "", "/arch", "/tools/perf/pmu-events/arch" };
	unsigned int unit = take_unit_prefix(&path);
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
	return load_unmapped(catalog, path, unit);
}
