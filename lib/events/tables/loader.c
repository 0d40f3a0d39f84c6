// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the readers of all formats share. */
#include <dirent.h>
#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "core/failure.h"
#include "events/tables/loader.h"

bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool has_suffix(const char *name, const char *suffix)
{
	return !strcasecmp(strrchr(name, '.') ?: "", suffix);
}

/* Not alphasort(), whose order depends on the locale. */
static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

int loader_each_file(struct loader *loader, const char *folder, const char *suffix,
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

void loader_end(struct loader *loader)
{
	json_decref(loader->standard);
	loader->standard = NULL;
}
