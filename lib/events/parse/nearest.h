/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Explains why a name is unknown, and suggests the nearest ones. */
#ifndef RAWPMU_EVENTS_PARSE_NEAREST_H
#define RAWPMU_EVENTS_PARSE_NEAREST_H

#include "events/catalog/catalog.h"

/* Sets the error and returns -1. only limits the suggestions to one type of core, or is NULL. */
int fail_unknown_name(const struct rawpmu_catalog *catalog, const struct core *only,
		      const char *name);

#endif
