/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PROC_MAPS_H
#define PROC_MAPS_H

#include <linux/rawpmu.h>
#include <stdbool.h>
#include <stdio.h>

/* Parses a line of /proc/PID/maps. Returns the mapping's name, or NULL unless it is code. */
const char *parse_code_mapping(char *line, struct rawpmu_map *map);

/*
 * Visits the code in /proc/PID/maps, or in smaps, which is slower but also gives
 * RAWPMU_MAP_MODIFIED. False as soon as a visit is.
 */
bool visit_code_mappings(FILE *file, bool (*visit)(const struct rawpmu_map *map, const char *name,
						   void *arg), void *arg);

/* A kernel may be built without it. */
bool proc_has_smaps(void);

/* Whether a path ends in the kernel's " (deleted)". */
bool has_unlinked_suffix(const char *name);

#endif /* PROC_MAPS_H */
