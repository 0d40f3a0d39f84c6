// SPDX-License-Identifier: LGPL-2.1-or-later
/* Loads a file or folder of events, whatever the format. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/tables/load-json.h"
#include "events/tables/load-presets.h"
#include "events/tables/load.h"
#include "events/tables/nanobench.h"
#include "events/text/read.h"
#include "events/text/text.h"
#include "rawpmu-events.h"

/* Intel names a hybrid's files after their cores, as in alderlake_gracemont_core.json. */
static unsigned int core_type_from_file_name(const char *path)
{
	const char *core = strchr(basename(path), '_');

	if (!core)
		return 0;
	if (strcasestr(basename(path), "arrowlake_crestmont_core"))
		return RAWPMU_EVENT_CPU_LOWPOWER;
	if (strcasestr(core, "mont_core") || strcasestr(core, "wolf_core"))
		return RAWPMU_EVENT_CPU_ATOM;
	return strcasestr(core, "cove_core") ? RAWPMU_EVENT_CPU_CORE : 0;
}

static int add_nanobench_line(const struct nanobench_line *line, void *arg)
{
	struct loader *loader = arg;
	struct index_event event = {
		.config = line->code.config,
		.config1 = line->code.config1,
		.summary = index_add_string(loader->index, line->comment),
		.general = line->code.general ?: RAWPMU_EVENT_ANY_COUNTER,
		.extra = line->code.extra,
		.offcore = line->code.offcore,
		.core_type = loader->core_type,
	};
	char name[RAWPMU_EVENT_NAME_SIZE];

	snprintf(name, sizeof(name), "%s", line->name);
	text_lower(name);
	event.name = index_add_string(loader->index, name);
	index_add(loader->index, INDEX_EVENTS, &event, sizeof(event));
	return 0;
}

static int load_file(struct loader *loader, const char *path)
{
	char *text = text_read(path), first;
	uint8_t core_type = loader->core_type;
	int failed;

	if (!text)
		return -1;
	loader->core_type = core_type ?: core_type_from_file_name(path);
	first = text[strspn(text, " \t\r\n")];
	if (first == '[' || first == '{' || has_suffix(path, ".json"))
		failed = load_json(loader, path, text);
	else if (nanobench_is_file(text))
		failed = nanobench_each_line(loader->vendor, path, text, add_nanobench_line, loader);
	else
		failed = load_presets(loader, path, text);
	loader->core_type = core_type;
	free(text);
	return failed ?: index_check(loader->index, path);
}

int load_path(struct loader *loader, const char *path)
{
	if (!is_folder(path))
		return load_file(loader, path);
	return loader_each_file(loader, path, ".json", load_file) ?:
	       loader_each_file(loader, path, ".csv", load_file);
}
