/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recognises uncore names, so that the error says "uncore" and not "unknown". */
#ifndef RAWPMU_EVENTS_NAMES_UNCORE_H
#define RAWPMU_EVENTS_NAMES_UNCORE_H

#include "events/catalog/catalog.h"

/* A core event may have the same name, so look for that first. */
bool uncore_is_name(const struct rawpmu_catalog *catalog, const char *name);
bool uncore_is_pmu(const char *pmu);

/* Sets the error for an uncore event, and returns -1. */
int fail_uncore(void);

#endif
