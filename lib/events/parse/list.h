/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A caller's array of events, while events are appended to it. */
#ifndef RAWPMU_EVENTS_PARSE_LIST_H
#define RAWPMU_EVENTS_PARSE_LIST_H

#include "events/catalog/catalog.h"

struct list {
	const struct rawpmu_catalog *catalog;
	struct rawpmu_event *events;
	size_t nr_events;
};

/* Appends an event of zeros, which may move the array. NULL on failure. */
struct rawpmu_event *list_new_event(struct list *list);

#endif
