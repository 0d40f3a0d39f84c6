// SPDX-License-Identifier: LGPL-2.1-or-later
/* Parses /proc/PID/maps and smaps. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proc-maps.h"
#include "proc.h"

#define ESCAPED_NEWLINE	"\\012"

bool has_unlinked_suffix(const char *name)
{
	const char *suffix = strrchr(name, ' ');

	return suffix && !strcmp(suffix, " (deleted)");
}

static bool has_smaps(void)
{
	return !access("/proc/self/smaps", F_OK);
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
	if (rights[2] != 'x')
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

/* As the module judges it: pages were copied, in a mapping that has been writable. */
static void parse_detail(const char *line, struct rawpmu_map *map, bool *has_copies)
{
	if (!strncmp(line, "Anonymous:", strlen("Anonymous:")) ||
	    !strncmp(line, "Swap:", strlen("Swap:")) ||
	    !strncmp(line, "Private_Hugetlb:", strlen("Private_Hugetlb:")))
		*has_copies |= strtoul(strchr(line, ':') + 1, NULL, 10) != 0;
	else if (!strncmp(line, "VmFlags:", strlen("VmFlags:")) && *has_copies &&
		 map->flags & RAWPMU_MAP_FILE &&
		 (strstr(line, " ac") || strstr(line, " nr") || strstr(line, " ht")))
		map->flags |= RAWPMU_MAP_MODIFIED;
}

int proc_visit_code(pid_t tid, unsigned int flags,
		    bool (*visit)(const struct rawpmu_map *map, const char *name, void *arg),
		    void *arg)
{
	FILE *file = proc_fopen(tid, flags & PROC_MAPS_MODIFIED && has_smaps() ? "smaps" : "maps");
	char *line = NULL, name[RAWPMU_MAP_NAME_SIZE];
	bool is_wanted = false, has_copies = false;
	struct rawpmu_map map = {};
	size_t room = 0;
	int error = 0;

	if (!file)
		return -1;
	/* In smaps, a mapping's details follow it on lines that start with a capital. */
	while (!error && getline(&line, &room, file) > 0) {
		const char *parsed;

		if (isupper((unsigned char)*line)) {
			parse_detail(line, &map, &has_copies);
			continue;
		}
		if (is_wanted && !visit(&map, name, arg))
			error = ENOMEM;
		parsed = parse_code_mapping(line, &map);
		is_wanted = parsed && (flags & PROC_MAPS_VSYSCALL || !(map.start >> 63));
		has_copies = false;
		if (is_wanted)
			*(char *)mempcpy(name, parsed, strnlen(parsed, sizeof(name) - 1)) = '\0';
	}
	if (!error && !feof(file))
		error = errno;
	if (!error && is_wanted && !visit(&map, name, arg))
		error = ENOMEM;
	free(line);
	fclose(file);
	errno = error;
	return error ? -1 : 0;
}
