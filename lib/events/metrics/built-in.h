/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The metrics that need no table. */
#ifndef RAWPMU_EVENTS_METRICS_BUILT_IN_H
#define RAWPMU_EVENTS_METRICS_BUILT_IN_H

#include "events/metrics/definitions.h"

#define MAX_BUILT_IN	16
#define TOPDOWN_GROUP	"topdown"

/* Fills in up to MAX_BUILT_IN, and returns how many. A table's own hide them. */
size_t built_in_definitions(const struct rawpmu_catalog *catalog, struct definition *definitions);

/* Whether it is one of the four names of level 1, whichever table defines it. */
bool is_topdown_metric(const char *name);

#endif
