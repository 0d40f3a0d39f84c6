/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Expands PAPI's presets into the native events that they are made of. */
#ifndef RAWPMU_EVENTS_NAMES_PRESET_EVENTS_H
#define RAWPMU_EVENTS_NAMES_PRESET_EVENTS_H

#include "events/names/sources.h"

/*
 * Sets the event's formula, and appends an encoding for each operand. Returns 1,
 * 0 if the name is no preset, or -1 on failure.
 */
int preset_expand(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
		  struct rawpmu_event *event);

walk_fn presets_walk;

#endif
