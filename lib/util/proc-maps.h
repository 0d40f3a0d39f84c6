/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A process's executable mappings, from /proc/PID/maps. */
#ifndef RAWPMU_UTIL_PROC_MAPS_H
#define RAWPMU_UTIL_PROC_MAPS_H

#include <linux/rawpmu.h>
#include <stdbool.h>
#include <sys/types.h>

/* Also give RAWPMU_MAP_MODIFIED. That takes smaps, which is slower and which a kernel may lack. */
#define PROC_MAPS_MODIFIED	(1U << 0)
/* Also visit the vsyscall page, which is listed although it is the kernel's. */
#define PROC_MAPS_VSYSCALL	(1U << 1)

/*
 * Visits each executable mapping in order of address. A visit returns false if
 * memory ran out. Returns 0, or -1 with errno set.
 */
int proc_visit_code(pid_t tid, unsigned int flags,
		    bool (*visit)(const struct rawpmu_map *map, const char *name, void *arg),
		    void *arg);

/* Parses one line. Returns the mapping's name, or NULL unless it is executable. */
const char *parse_code_mapping(char *line, struct rawpmu_map *map);

/* Whether a path ends in the kernel's " (deleted)". */
bool has_unlinked_suffix(const char *name);

#endif /* RAWPMU_UTIL_PROC_MAPS_H */
