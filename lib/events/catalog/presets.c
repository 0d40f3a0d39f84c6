// SPDX-License-Identifier: LGPL-2.1-or-later
/* Chooses among PAPI's presets those that apply to the catalog's CPU. */
#include <stdio.h>
#include <string.h>

#include "events/catalog/presets.h"
#include "events/text/text.h"

bool preset_applies(const struct rawpmu_catalog *catalog, const struct index *index,
		    const struct index_preset *row)
{
	const struct model *model = catalog->model;
	const char *section = index_string(index, row->pmu);

	/* PAPI has no name for some models, so a user's file may use ours. */
	return model && ((model->pmu && !strcmp(section, model->pmu)) ||
			 (index == &catalog->files && !strcmp(section, model->name)));
}

static bool any_applies(const struct rawpmu_catalog *catalog, const struct index *index)
{
	const struct index_preset *row;

	index_for_each(row, index, INDEX_PRESETS)
		if (preset_applies(catalog, index, row))
			return true;
	return false;
}

bool presets_are_for_others(const struct rawpmu_catalog *catalog)
{
	return catalog->files.sections[INDEX_PRESETS].size &&
	       !any_applies(catalog, &catalog->files);
}

bool presets_exist(const struct rawpmu_catalog *catalog)
{
	return any_applies(catalog, &catalog->files) || any_applies(catalog, &catalog->installed);
}

static struct preset last_named(const struct rawpmu_catalog *catalog, const struct index *index,
				const char *name, struct preset found)
{
	const struct index_preset *row;

	index_for_each(row, index, INDEX_PRESETS)
		if (preset_applies(catalog, index, row) &&
		    !strcasecmp(index_string(index, row->name), name))
			found = (struct preset){ index, row };
	return found;
}

/* Whether a user's file that came after the preset's has an event of that name. */
static bool is_hidden(const struct rawpmu_catalog *catalog, struct preset preset)
{
	const struct index *files = &catalog->files;
	char name[RAWPMU_EVENT_NAME_SIZE];
	const struct index_table *table;

	snprintf(name, sizeof(name), "%s", index_string(preset.index, preset.row->name));
	text_lower(name);
	index_for_each(table, files, INDEX_TABLES)
		if ((preset.index != files ||
		     index_table_number(files, table) > preset.row->table) &&
		    index_find(files, table, name, 0))
			return true;
	return false;
}

struct preset preset_named(const struct rawpmu_catalog *catalog, const char *name)
{
	struct preset found = {};

	/* All installed presets have this prefix. */
	if (!strncasecmp(name, "papi_", strlen("papi_")))
		found = last_named(catalog, &catalog->installed, name, found);
	found = last_named(catalog, &catalog->files, name, found);
	return found.row && is_hidden(catalog, found) ? (struct preset){} : found;
}
