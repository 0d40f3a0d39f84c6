// SPDX-License-Identifier: LGPL-2.1-or-later
/* Parses one of nanoBench's configuration files as a list of events. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/cpu/core-type.h"
#include "events/names/nanobench-events.h"
#include "events/names/sources.h"
#include "events/parse/list.h"
#include "events/parse/resolve.h"
#include "events/text/read.h"
#include "events/text/text.h"

struct file {
	struct list list;
	unsigned int core_type;		/* from the path's prefix, or 0 for all */
};

static bool is_for(const struct file *file, const struct core *core)
{
	return !file->core_type || !core->table_type || core->table_type == file->core_type;
}

static int append_line(const struct nanobench_line *line, void *arg)
{
	struct file *file = arg;
	const struct rawpmu_catalog *catalog = file->list.catalog;
	struct rawpmu_event *event = list_new_event(&file->list);
	char name[RAWPMU_EVENT_NAME_SIZE];
	const struct core *core;

	if (!event)
		return -1;
	snprintf(event->name, sizeof(event->name), "%s", line->name);
	snprintf(name, sizeof(name), "%s", line->name);
	text_lower(name);
	for_each_core(core, catalog) {
		struct rawpmu_encoding encoding = {
			.core_type = core->type,
			.user = true,
			.kernel = true,
		};

		if (!is_for(file, core) || nanobench_encode(catalog, core, &line->code, &encoding))
			continue;
		tables_add_frontend(catalog, core, name, &encoding);
		event->encodings[event->nr_encodings++] = encoding;
	}
	/* If no type of core takes the code, the last one has left the cause. */
	return event->nr_encodings ? resolve_finish(catalog, event) : -1;
}

static int take_core_type(struct file *file, const char **path)
{
	const struct rawpmu_catalog *catalog = file->list.catalog;
	const struct core *core;

	file->core_type = core_type_take_prefix(path);
	for_each_core(core, catalog)
		if (is_for(file, core))
			return 0;
	return rawpmu_fail(EINVAL, "%s: %s has no %s", *path, catalog->cpu.id,
			   rawpmu_core_type_name(file->core_type));
}

int rawpmu_event_parse_file(const struct rawpmu_catalog *catalog, const char *path,
			    struct rawpmu_event **events, size_t *nr_events)
{
	struct file file = { .list = { catalog, *events, *nr_events } };
	char *text = take_core_type(&file, &path) ? NULL : text_read(path);
	int failed;

	if (!text)
		return -1;
	failed = nanobench_each_line(catalog->cpu.vendor, path, text, append_line, &file);
	free(text);
	*events = file.list.events;
	if (failed)
		return -1;
	if (file.list.nr_events == *nr_events)
		return rawpmu_fail(EINVAL, "%s holds no events", path);
	*nr_events = file.list.nr_events;
	return 0;
}
