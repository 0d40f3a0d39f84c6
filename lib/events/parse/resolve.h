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

#endif
