// SPDX-License-Identifier: LGPL-2.1-or-later
/* Loads a file or folder of events, whatever the format. */
#include <stdlib.h>
#include <string.h>

#include "events/tables/load-json.h"
#include "events/tables/load-presets.h"
#include "events/tables/load.h"
#include "events/text/read.h"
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
