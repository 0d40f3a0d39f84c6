/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Map files, which say which event tables each CPU uses. */
#ifndef RAWPMU_EVENTS_TABLES_MAP_H
#define RAWPMU_EVENTS_TABLES_MAP_H

#include "events/cpu/cpu.h"
#include "events/tables/index.h"

#define MAP_FILE	"mapfile.csv"

/* Adds the core rows of perf's or Intel's map file in the folder. */
int map_load(struct index *index, const char *folder);

bool map_row_matches(const struct index *index, const struct index_row *row,
		     const struct cpu *cpu);

/* Whether the row matches every model of the CPU's family, even those newer than the map. */
bool map_row_is_catch_all(const struct index *index, const struct index_row *row,
			  const struct cpu *cpu);

#endif
