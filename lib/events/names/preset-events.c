// SPDX-License-Identifier: LGPL-2.1-or-later
/* Expands PAPI's presets into the native events that they are made of. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "events/catalog/presets.h"
#include "events/names/lookup.h"
#include "events/names/preset-events.h"
#include "events/names/uncore.h"
#include "rawpmu.h"

int preset_expand(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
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
		found = lookup_native(catalog, core, native, encoding);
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
	    preset_expand(catalog, core, info.name, &event) < 0)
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
			if (!stop && preset_applies(catalog, preset.index, preset.row))
				stop = visit_preset(catalog, core, preset, visit, arg);
	}
	return stop;
}
