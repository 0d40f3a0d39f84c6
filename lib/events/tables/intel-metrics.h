/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Intel's metric files, in which a formula names its events and constants by aliases. */
#ifndef RAWPMU_EVENTS_TABLES_INTEL_METRICS_H
#define RAWPMU_EVENTS_TABLES_INTEL_METRICS_H

#include <jansson.h>

#include "events/tables/loader.h"

/* Adds the file's list of "Metrics", which may be NULL, to the index. */
int intel_metrics_add(struct loader *loader, const char *path, const json_t *metrics);

#endif
