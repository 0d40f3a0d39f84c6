/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses perf's term syntax. */
#ifndef RAWPMU_EVENTS_PARSE_TERMS_H
#define RAWPMU_EVENTS_PARSE_TERMS_H

#include "events/catalog/catalog.h"

/* Parses PMU/TERM,.../, given the PMU and what is between the slashes. Overwrites text. */
int terms_parse(const struct rawpmu_catalog *catalog, char *pmu, char *text,
		struct rawpmu_event *event);

#endif
