/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Map files, which give each CPU its tables. */
#ifndef RAWPMU_EVENTS_MAP_H
#define RAWPMU_EVENTS_MAP_H

#include "index.h"

#define MAP_FILE	"mapfile.csv"

/* Adds the core rows of perf's or Intel's map file in the folder. */
int map_load(struct index *index, const char *folder);

bool map_row_matches(const struct index *index, const struct index_row *row,
		     const struct cpu *cpu);

/* Whether the row takes its whole family, including models that came after it. */
bool map_row_is_catch_all(const struct index *index, const struct index_row *row,
			  const struct cpu *cpu);

#endif
