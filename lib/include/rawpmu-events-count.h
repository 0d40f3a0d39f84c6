/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* librawpmu-events: counting events by name. */
#ifndef RAWPMU_EVENTS_COUNT_H
#define RAWPMU_EVENTS_COUNT_H

#include "rawpmu-count.h"
#include "rawpmu-events.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* One, or for a derived event one for each operand. */
unsigned int rawpmu_event_nr_counts(const struct rawpmu_event *event);

/* Returns the number of the event's first count. A failure adds nothing. */
int rawpmu_set_add_event(struct rawpmu_counter_set *set, const struct rawpmu_event *event);

/* The event's value. counts starts at its first one. */
int64_t rawpmu_event_from_counts(const struct rawpmu_event *event, const uint64_t *counts);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
