/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The events that no core counter counts: free-running, software and tool events. */
#ifndef RAWPMU_EVENTS_NAMES_NON_CORE_H
#define RAWPMU_EVENTS_NAMES_NON_CORE_H

#include "events/catalog/catalog.h"

/* Whether perf has such events in a PMU of this name, as in msr/tsc/. */
bool non_core_is_pmu(const char *pmu);

/*
 * Gives the event its one encoding. pmu may be NULL, and both names are in lower
 * case. Returns 1, 0 if the name is unknown and has no pmu, or -1 on failure.
 */
int non_core_find(const struct rawpmu_catalog *catalog, const char *pmu, const char *name,
		  struct rawpmu_event *event);

/* The same, by the number that the event has in perf's PMU. Returns 1 or -1. */
int non_core_find_code(const struct rawpmu_catalog *catalog, const char *pmu, uint64_t code,
		       struct rawpmu_event *event);

int non_core_walk(const struct rawpmu_catalog *catalog, rawpmu_event_visitor *visit, void *arg);

#endif
