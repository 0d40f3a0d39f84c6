// SPDX-License-Identifier: LGPL-2.1-or-later
#include <dirent.h>
#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "core/failure.h"
#include "load.h"
#include "rawpmu-events.h"
#include "text.h"

bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool has_suffix(const char *name, const char *suffix)
{
	return !strcasecmp(strrchr(name, '.') ?: "", suffix);
}

/* Not alphasort(), whose order depends on the locale. */
static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

int load_each(struct loader *loader, const char *folder, const char *suffix,
	      int (*load)(struct loader *loader, const char *path))
{
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, by_name), failed = 0;

	if (count < 0)
		return rawpmu_fail(errno, "%s: %m", folder);
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		char path[PATH_MAX];

		snprintf(path, sizeof(path), "%s/%s", folder, name);
		/* Editors and archivers leave hidden files with the same suffix. */
		if (!failed && *name != '.' && has_suffix(name, suffix))
			failed = load(loader, path);
		free(entries[i]);
	}
	free(entries);
	return failed;
}

unsigned int unit_named(const char *text, size_t length)
{
	static const uint8_t units[] = {
		RAWPMU_EVENT_CPU_CORE, RAWPMU_EVENT_CPU_ATOM, RAWPMU_EVENT_CPU_LOWPOWER,
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		const char *name = rawpmu_core_type_name(units[i]);

		if (strlen(name) == length && !strncasecmp(text, name, length))
			return units[i];
	}
	return 0;
}

/* Intel names a hybrid's files after their cores, as in alderlake_gracemont_core.json. */
static unsigned int unit_by_name(const char *path)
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
	uint8_t unit = loader->unit;
	int failed;

	if (!text)
		return -1;
	loader->unit = unit ?: unit_by_name(path);
	first = text[strspn(text, " \t\r\n")];
	if (first == '[' || first == '{' || has_suffix(path, ".json"))
		failed = load_json(loader, path, text);
	else
		failed = load_presets(loader, path, text);
	loader->unit = unit;
	free(text);
	return failed ?: index_check(loader->index, path);
}

int load_path(struct loader *loader, const char *path)
{
	if (!is_folder(path))
		return load_file(loader, path);
	return load_each(loader, path, ".json", load_file) ?:
	       load_each(loader, path, ".csv", load_file);
}

void load_end(struct loader *loader)
{
	json_decref(loader->standard);
	loader->standard = NULL;
}
