// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <string.h>

#include "proc-maps.h"

#define ESCAPED_NEWLINE	"\\012"

bool has_unlinked_suffix(const char *name)
{
	const char *suffix = strrchr(name, ' ');

	return suffix && !strcmp(suffix, " (deleted)");
}

static void restore_newlines(char *name)
{
	while ((name = strstr(name, ESCAPED_NEWLINE))) {
		const char *rest = name + strlen(ESCAPED_NEWLINE);

		*name++ = '\n';
		memmove(name, rest, strlen(rest) + 1);
	}
}

const char *parse_code_mapping(char *line, struct rawpmu_map *map)
{
	const char *rights;

	*map = (struct rawpmu_map){};
	map->start = strtoull(line, &line, 16);
	map->end = strtoull(line + 1, &line, 16);
	rights = line + 1;
	/* The vsyscall page is listed, but is the kernel's. */
	if (rights[2] != 'x' || map->start >> 63)
		return NULL;

	map->offset = strtoull(rights + strlen("rwxp"), &line, 16);
	map->dev_major = strtoul(line, &line, 16);
	map->dev_minor = strtoul(line + 1, &line, 16);
	map->inode = strtoull(line, &line, 10);
	line += strspn(line, " ");
	line[strcspn(line, "\n")] = '\0';
	restore_newlines(line);

	map->flags = (rights[1] == 'w' ? RAWPMU_MAP_WRITABLE : 0) |
		     (rights[3] == 's' ? RAWPMU_MAP_SHARED : 0) |
		     (map->dev_major || map->dev_minor ? RAWPMU_MAP_FILE : 0) |
		     (has_unlinked_suffix(line) ? RAWPMU_MAP_UNLINKED : 0);
	return line;
}
