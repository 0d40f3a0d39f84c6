/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses among PAPI's presets those that apply to the catalog's CPU. */
#ifndef RAWPMU_EVENTS_CATALOG_PRESETS_H
#define RAWPMU_EVENTS_CATALOG_PRESETS_H

#include "events/catalog/catalog.h"

struct preset {
	const struct index *index;
	const struct index_preset *row;
};

bool preset_applies(const struct rawpmu_catalog *catalog, const struct index *index,
		    const struct index_preset *row);

/* The definition that holds for this CPU. Its row is NULL if there is none. */
struct preset preset_named(const struct rawpmu_catalog *catalog, const char *name);

/* Whether this CPU has any presets, installed or from a file. */
bool presets_exist(const struct rawpmu_catalog *catalog);

/* Whether the user gave presets, but none for this CPU. */
bool presets_are_for_others(const struct rawpmu_catalog *catalog);

#endif
