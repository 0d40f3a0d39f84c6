/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One metric on one type of core. */
#ifndef RAWPMU_EVENTS_METRICS_METRIC_H
#define RAWPMU_EVENTS_METRICS_METRIC_H

#include "events/metrics/translate.h"
#include "rawpmu-metrics.h"

/* NULL only if there is no memory. Any other failure goes into its lacks. */
struct rawpmu_metric *metric_create(const struct metric_place *place,
				    const struct definition *definition);
void metric_free(struct rawpmu_metric *metric);

#endif
