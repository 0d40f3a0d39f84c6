/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Counting events by name
 *
 * These calls of librawpmu-events join parsed events to the counters of
 * librawpmu. Add each event to a counter set with rawpmu_set_add_event(), and
 * count the set, for example with rawpmu_count_threads(). Then
 * rawpmu_event_from_counts() gives each event's value.
 */
#ifndef RAWPMU_EVENTS_COUNT_H
#define RAWPMU_EVENTS_COUNT_H

#include "rawpmu-count.h"
#include "rawpmu-events.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/**
 * rawpmu_event_nr_counts() - get the number of counts that an event takes in a set
 * @event: a parsed event
 *
 * The module adds up the core types of a hybrid CPU, so they share a count.
 *
 * Return: 1, or for a derived event the number of its operands.
 */
unsigned int rawpmu_event_nr_counts(const struct rawpmu_event *event);

/**
 * rawpmu_set_add_event() - add a parsed event to a counter set
 * @set: the caller's set, which starts as all zero
 * @event: an event that was parsed for this machine. The set keeps no pointer
 *	to it
 *
 * The event takes rawpmu_event_nr_counts() consecutive counts. Whether the set
 * fits on the hardware is known only once it is counted. A failure adds nothing.
 *
 * Return: the index of the event's first count, or -1 with errno set:
 *
 * * %ENOSPC: the set is full
 * * %EOPNOTSUPP: the event has a load latency threshold, which needs PEBS, or
 *   it is a software or tool event, which the module does not count
 */
int rawpmu_set_add_event(struct rawpmu_counter_set *set, const struct rawpmu_event *event);

/**
 * rawpmu_event_from_counts() - calculate an event's value from a set's counts
 * @event: an event that was added to the set
 * @counts: the set's counts, starting at the index that rawpmu_set_add_event()
 *	returned
 *
 * Return: the event's count, or for a derived event the value of its formula, as
 * rawpmu_event_value() calculates it.
 */
int64_t rawpmu_event_from_counts(const struct rawpmu_event *event, const uint64_t *counts);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
