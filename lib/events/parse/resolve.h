/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Resolves a name to an event, with encodings for each type of core. */
#ifndef RAWPMU_EVENTS_PARSE_RESOLVE_H
#define RAWPMU_EVENTS_PARSE_RESOLVE_H

#include "events/catalog/catalog.h"

/*
 * text is a native name, a preset or rNNNN, and may have modifiers. The event has
 * no encodings yet. only limits it to one type of core, and is NULL for all.
 */
int resolve_name(const struct rawpmu_catalog *catalog, const struct core *only, const char *text,
		 struct rawpmu_event *event);

/* For a name such as task-clock or tsc. Returns 1, 0 for any other name, or -1 on failure. */
int resolve_non_core(const struct rawpmu_catalog *catalog, const char *text,
		     struct rawpmu_event *event);

/* The last step for every event, after all modifiers: completes and checks its encodings. */
int resolve_finish(const struct rawpmu_catalog *catalog, struct rawpmu_event *event);

#endif
