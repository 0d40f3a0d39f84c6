/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PROC_MAPS_H
#define PROC_MAPS_H

#include <linux/rawpmu.h>
#include <stdbool.h>

/* Parses a line of /proc/PID/maps. Returns the mapping's name, or NULL unless it is code. */
const char *parse_code_mapping(char *line, struct rawpmu_map *map);

/* Whether a path ends in the kernel's " (deleted)". */
bool has_unlinked_suffix(const char *name);

#endif /* PROC_MAPS_H */
