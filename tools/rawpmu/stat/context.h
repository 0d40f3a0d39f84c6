/* SPDX-License-Identifier: GPL-2.0 */
/* One of the module's contexts, during one run of rawpmu stat. */
#ifndef STAT_CONTEXT_H
#define STAT_CONTEXT_H

#include "common/untraced.h"
#include "stat/result.h"
#include "stat/schedule.h"

/* Each call but the first does nothing for a context that has no events in this run. */
struct stat_context {
	const struct stat_schedule *schedule;
	enum stat_source source;
	struct rawpmu *pmu;		/* NULL if it has no events */
	const struct event_group *sets;
	size_t nr_sets, selected;
	struct event_group *own_set;
	struct rawpmu_counts *previous;	/* by row, and then by set */
};

/* Starts counting, except for CMD, which the caller attaches. Exits on failure. */
void context_start(struct stat_context *context, const struct stat_schedule *schedule,
		   enum stat_source source, size_t run, size_t nr_rows);

/* Lets the next set count. */
void context_rotate(struct stat_context *context);

/*
 * Adds to rows[row] what was counted since its previous read. Returns for how long the
 * threads ran, or the CPUs were counted, meanwhile.
 */
uint64_t context_read(struct stat_context *context, struct stat_row *rows, size_t row,
		      struct untraced *untraced);

void context_end(struct stat_context *context);

#endif /* STAT_CONTEXT_H */
