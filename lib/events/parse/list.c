// SPDX-License-Identifier: LGPL-2.1-or-later
/* Grows a caller's array of events. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "events/parse/list.h"

#define MAX_LIST	4096

struct rawpmu_event *list_new_event(struct list *list)
{
	struct rawpmu_event *events;

	if (list->nr_events >= MAX_LIST) {
		rawpmu_fail(E2BIG, "a list holds at most %d events", MAX_LIST);
		return NULL;
	}
	events = reallocarray(list->events, list->nr_events + 1, sizeof(*events));
	if (!events) {
		rawpmu_fail(ENOMEM, "cannot hold the events: %m");
		return NULL;
	}
	list->events = events;
	return memset(&events[list->nr_events++], 0, sizeof(*events));
}
