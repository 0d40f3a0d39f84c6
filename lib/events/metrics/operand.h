/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The event that a name in a metric's formula stands for. */
#ifndef RAWPMU_EVENTS_METRICS_OPERAND_H
#define RAWPMU_EVENTS_METRICS_OPERAND_H

#include "events/catalog/catalog.h"

/* Like rawpmu_event_parse(), but a core's event counts only on that type of core. */
int operand_parse(const struct rawpmu_catalog *catalog, const struct core *core, const char *name,
		  struct rawpmu_event *event);

bool operand_exists(const struct rawpmu_catalog *catalog, const struct core *core, const char *name);

#endif
