/* SPDX-License-Identifier: GPL-2.0 */
/* Named events that are counted at the same time. */
#ifndef EVENT_GROUP_H
#define EVENT_GROUP_H

#include <sched.h>

#include "rawpmu-events-count.h"

/* Where and how they are counted. */
struct count_scope {
	unsigned int flags;	/* RAWPMU_COUNT_* */
	cpu_set_t *cpus;	/* with RAWPMU_COUNT_PER_CPU; NULL for all */
	size_t cpus_size;
	int cgroup_fd;		/* with RAWPMU_COUNT_CGROUP */
};

/* It starts as all zero. */
struct event_group {
	unsigned int nr_events;
	const struct rawpmu_event *events[RAWPMU_MAX_COUNTS];
	unsigned int first_count[RAWPMU_MAX_COUNTS];
	struct rawpmu_counter_set set;
};

/* False, with the cause in rawpmu_error(), if the group is full. Other errors exit. */
bool group_add(struct event_group *group, const struct rawpmu_event *event);

/* What to give the module for the group. */
struct rawpmu_counter_set group_set(const struct event_group *group, const struct count_scope *scope);

/* Opens a context for counting, or exits with the cause. */
struct rawpmu *open_for_counting(void);

/*
 * Sets pmu up to count the group. False, with the cause in rawpmu_error(), if its
 * events do not fit together. Exits on any other error, naming the event at fault.
 */
bool group_start(struct rawpmu *pmu, const struct event_group *group,
		 const struct count_scope *scope);

/* Adds the group as another set to a context that group_start() has set up, or exits. */
void group_add_as_set(struct rawpmu *pmu, const struct event_group *group,
		      const struct count_scope *scope);

/* Whether this machine cannot count the event, even alone. rawpmu_error() then says why. */
bool event_is_refused(struct rawpmu *pmu, const struct rawpmu_event *event,
		      const struct count_scope *scope);

#define NOT_COUNTED	((int64_t)RAWPMU_NOT_COUNTED)

/* The value of one event, from the whole group's counts. NOT_COUNTED if any of its counts is. */
int64_t group_value(const struct event_group *group, unsigned int event, const uint64_t *counts);

#endif /* EVENT_GROUP_H */
