/* SPDX-License-Identifier: GPL-2.0 */
/* Which events count in which pass. A pass is a run of CMD, or a set that is multiplexed. */
#ifndef STAT_SCHEDULE_H
#define STAT_SCHEDULE_H

#include "events/passes.h"
#include "stat/request.h"

/* Each of the first three has a context of the module to itself. */
enum stat_source {
	SOURCE_CORE,
	SOURCE_FREE_RUNNING,
	SOURCE_ENERGY,
	NR_CONTEXTS,
	SOURCE_SOFTWARE = NR_CONTEXTS,
	SOURCE_TOOL,
};

/* One event in one pass. */
struct stat_count {
	struct rawpmu_event event;	/* first, so that a group's pointer is one to the count */
	enum stat_source source;
	size_t pass;
};

struct stat_metric {
	const struct rawpmu_metric *metric;
	char *lacks;		/* why this machine cannot count it, or NULL */
	size_t *counts;		/* for each of its events */
	bool split;		/* they do not fit in one pass */
};

struct stat_schedule {
	const struct stat_request *request;
	struct stat_count *counts;	/* those of -e come first */
	size_t nr_counts;
	struct stat_metric *metrics;	/* as in the request */
	struct passes passes;		/* they hold only the cores' events */
	struct rawpmu *trials;		/* NULL, or a context for them, which may have the claim */
	bool claimed;
};

/* Exits if the events cannot be counted. */
void schedule_make(struct stat_schedule *schedule, const struct stat_request *request);
void schedule_free(struct stat_schedule *schedule);

/* How many runs of CMD give each count once. */
size_t schedule_nr_runs(const struct stat_schedule *schedule);

static inline bool counts_in_run(const struct stat_schedule *schedule, size_t count, size_t run)
{
	return schedule->request->multiplex || schedule->counts[count].pass == run;
}

enum stat_source source_of(const struct rawpmu_event *event);
bool is_clock(const struct rawpmu_event *event);

/* Where one of the module's contexts counts. */
struct count_scope scope_of(const struct stat_request *request, enum stat_source source);

/* After group_start() has found no room. */
_Noreturn void die_no_room(const struct stat_request *request);

#endif /* STAT_SCHEDULE_H */
