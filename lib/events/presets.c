// SPDX-License-Identifier: LGPL-2.1-or-later
/* PAPI's presets, which are formulas of other names. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "catalog.h"
#include "formula.h"
#include "rawpmu.h"
#include "text.h"

struct preset {
	const struct index *index;
	const struct index_preset *row;
};

static bool applies(const struct rawpmu_catalog *catalog, const struct index *index,
		    const struct index_preset *row)
{
	const struct model *model = catalog->model;
	const char *section = index_string(index, row->pmu);

	/* PAPI has no name for some models, so ours is taken too. */
	return model && ((model->pmu && !strcmp(section, model->pmu)) ||
			 (index == &catalog->files && !strcmp(section, model->name)));
}

static bool any_applies(const struct rawpmu_catalog *catalog, const struct index *index)
{
	const struct index_preset *row;

	index_for_each(row, index, INDEX_PRESETS)
		if (applies(catalog, index, row))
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
		if (applies(catalog, index, row) &&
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
		if ((preset.index != files || index_table_number(files, table) > preset.row->table) &&
		    index_find(files, table, name, 0))
			return true;
	return false;
}

static struct preset preset_named(const struct rawpmu_catalog *catalog, const char *name)
{
	struct preset found = {};

	/* Only a user's file can name one otherwise. */
	if (!strncasecmp(name, "papi_", strlen("papi_")))
		found = last_named(catalog, &catalog->installed, name, found);
	found = last_named(catalog, &catalog->files, name, found);
	return found.row && is_hidden(catalog, found) ? (struct preset){} : found;
}

int presets_find(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
		 struct rawpmu_event *event)
{
	struct preset preset = preset_named(catalog, name);
	const char *next;

	if (!preset.row)
		return 0;
	snprintf(event->formula, sizeof(event->formula), "%s",
		 index_string(preset.index, preset.row->formula));
	next = index_string(preset.index, preset.row->operands);
	for (unsigned int operand = 0; *next; operand++) {
		struct rawpmu_encoding *encoding = &event->encodings[event->nr_encodings++];
		char native[RAWPMU_EVENT_NAME_SIZE];
		int length = strcspn(next, ","), found;

		if (event->nr_encodings > RAWPMU_EVENT_MAX_ENCODINGS)
			return rawpmu_fail(E2BIG, "the preset needs more than %d counters",
					   RAWPMU_EVENT_MAX_ENCODINGS);
		snprintf(native, sizeof(native), "%.*s", length, next);
		next += length + !!next[length];
		found = resolve_native(catalog, core, native, encoding);
		if (!found && uncore_is_name(catalog, native))
			found = fail_uncore();
		if (found < 0)
			return rawpmu_fail(errno, "the preset needs %s: %s", native,
					   rawpmu_error());
		if (!found)
			return rawpmu_fail(ENOENT, "the preset needs %s, which no table has for %s",
					   native, catalog->cpu.id);
		encoding->operand = operand;
		encoding->core_type = core->type;
	}
	return 1;
}

static int visit_preset(const struct rawpmu_catalog *catalog, const struct core *core,
			struct preset preset, rawpmu_event_visitor *visit, void *arg)
{
	struct rawpmu_event_info info = {
		.name = index_string(preset.index, preset.row->name),
		.summary = index_string(preset.index, preset.row->summary),
		.details = index_string(preset.index, preset.row->operands),
		.source = "preset",
	};
	struct rawpmu_event event = {};

	if (preset_named(catalog, info.name).row != preset.row ||
	    presets_find(catalog, core, info.name, &event) < 0)
		return 0;
	return visit(&info, arg);
}

int presets_walk(const struct rawpmu_catalog *catalog, const struct core *core,
		 rawpmu_event_visitor *visit, void *arg)
{
	int stop = 0;

	for (int i = 0; i < 2; i++) {
		struct preset preset = { .index = i ? &catalog->installed : &catalog->files };

		index_for_each(preset.row, preset.index, INDEX_PRESETS)
			if (!stop && applies(catalog, preset.index, preset.row))
				stop = visit_preset(catalog, core, preset, visit, arg);
	}
	return stop;
}
