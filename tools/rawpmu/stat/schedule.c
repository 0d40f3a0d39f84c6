// SPDX-License-Identifier: GPL-2.0
/* Which events count in which run of CMD. */
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "count/stat.h"

static struct event_group *add_pass(struct stat_schedule *schedule)
{
	schedule->passes = allocated(reallocarray(schedule->passes, schedule->nr_passes + 1,
					      sizeof(*schedule->passes)));
	return memset(&schedule->passes[schedule->nr_passes++], 0, sizeof(*schedule->passes));
}

/* All of the events join, or none does. */
static bool join_if_they_fit(struct rawpmu *pmu, struct event_group *pass,
			     const struct rawpmu_event *events, size_t nr_events,
			     struct count_scope scope)
{
	struct event_group larger = *pass;

	for (size_t i = 0; i < nr_events; i++) {
		if (!group_add(&larger, &events[i]))
			return false;
	}
	scope.flags |= RAWPMU_COUNT_TRY;
	if (!group_start(pmu, &larger, &scope))
		return false;
	*pass = larger;
	return true;
}

/* How many events share braces with the one at first, itself included. */
static size_t size_of_group(const struct stat_request *request, size_t first)
{
	size_t end = first + 1;

	while (end < request->nr_events && request->events[end].with_previous)
		end++;
	return end - first;
}

struct stat_schedule schedule_passes(const struct stat_request *request, struct rawpmu *pmu)
{
	struct stat_schedule schedule = {};
	size_t size;

	for (size_t first = 0; first < request->nr_events; first += size) {
		const struct rawpmu_event *events = &request->events[first];
		size_t pass = 0;

		size = size_of_group(request, first);
		while (pass < schedule.nr_passes &&
		       !join_if_they_fit(pmu, &schedule.passes[pass], events, size, request->scope))
			pass++;
		if (pass < schedule.nr_passes ||
		    join_if_they_fit(pmu, add_pass(&schedule), events, size, request->scope))
			continue;
		if (size == 1)
			die("cannot count '%s' even alone: %s", events->name, rawpmu_error());
		die("the group from '%s' to '%s' must count in one pass, but %s: split it",
		    events->name, events[size - 1].name, rawpmu_error());
	}
	return schedule;
}

void die_no_room(const struct stat_request *request)
{
	die("%s%s", rawpmu_error(),
	    request->passes ? "" : ": ask for fewer, or rerun a command for the rest with --passes");
}

/* If the events overflow the set, a trial of those in it gets the clearer error from the module. */
struct stat_schedule schedule_one_pass(const struct stat_request *request)
{
	struct count_scope trial = request->scope;
	struct stat_schedule schedule = {};
	struct event_group *pass = add_pass(&schedule);

	trial.flags |= RAWPMU_COUNT_TRY;
	for (size_t i = 0; i < request->nr_events; i++) {
		if (!group_add(pass, &request->events[i])) {
			group_start(open_for_counting(), pass, &trial);
			die_no_room(request);
		}
	}
	return schedule;
}

unsigned int pass_of(const struct stat_schedule *schedule, const struct rawpmu_event *event)
{
	for (size_t pass = 0; pass < schedule->nr_passes; pass++) {
		for (unsigned int i = 0; i < schedule->passes[pass].nr_events; i++) {
			if (schedule->passes[pass].events[i] == event)
				return pass + 1;
		}
	}
	return 0;
}
