/* SPDX-License-Identifier: GPL-2.0 */
/* Splitting events into groups that each fit on the counters. */
#ifndef PASSES_H
#define PASSES_H

#include "events/event-group.h"

/* It starts as all zero. The caller free()s the groups, which point to the caller's events. */
struct passes {
	struct event_group *groups;
	size_t count;
};

/* So that perf and the watchdog do not come back between trials and passes. Exits on failure. */
void claim_for_passes(struct rawpmu *pmu, const struct count_scope *scope,
		      const struct rawpmu_event *first);

/*
 * The calls below ask the module whether events fit, which is quickest if pmu has the claim.
 * They exit if it refuses an event for another cause than room.
 */

/*
 * Adds all of the events to one pass, or none of them. A pass of passes->count is a new one.
 * False, with the cause in rawpmu_error(), if they do not fit.
 */
bool passes_join(struct passes *passes, size_t pass, struct rawpmu *pmu,
		 const struct count_scope *scope, const struct rawpmu_event *const *events,
		 size_t nr_events);

/* Adds the events to the first pass that has room for all, and returns it. Exits if none can. */
size_t passes_add(struct passes *passes, struct rawpmu *pmu, const struct count_scope *scope,
		  const struct rawpmu_event *const *events, size_t nr_events);

/* The same for each event of a list, keeping those in braces together. */
void passes_add_list(struct passes *passes, struct rawpmu *pmu, const struct count_scope *scope,
		     const struct rawpmu_event *events, size_t nr_events);

#endif /* PASSES_H */
