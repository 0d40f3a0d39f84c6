// SPDX-License-Identifier: GPL-2.0
/* Counts a group of named events, and names the event at fault in a refusal. */
#include <errno.h>
#include <string.h>

#include "common/message.h"
#include "events/event-group.h"

bool group_add(struct event_group *group, const struct rawpmu_event *event)
{
	int first_count = rawpmu_set_add_event(&group->set, event);

	if (first_count < 0 && errno != ENOSPC)
		die("event '%s': %s", event->name, rawpmu_error());
	if (first_count < 0)
		return false;
	group->events[group->nr_events] = event;
	group->first_count[group->nr_events++] = first_count;
	return true;
}

static void count_core(const struct rawpmu_core_info *core, void *nr_cores)
{
	++*(int *)nr_cores;
}

/* If the machine has no counters, say that rather than ask for a permission. */
struct rawpmu *open_for_counting(void)
{
	struct rawpmu *pmu = rawpmu_open();
	int nr_cores = 0;
	char *cause;

	if (pmu)
		return pmu;
	cause = allocated(strdup(rawpmu_error()));
	if (!rawpmu_list_cores(count_core, &nr_cores) && !nr_cores)
		die("this machine has no performance counters");
	die("%s", cause);
}

struct rawpmu_counter_set group_set(const struct event_group *group, const struct count_scope *scope)
{
	struct rawpmu_counter_set set = group->set;

	for (unsigned int i = 0; i < set.nr_counters && scope->flags & RAWPMU_COUNT_UNCHECKED; i++) {
		if (set.counters[i].general)
			set.counters[i].general = RAWPMU_EVENT_ANY_COUNTER;
	}
	return set;
}

static int request(struct rawpmu *pmu, const struct event_group *group,
		   const struct count_scope *scope, unsigned int more_flags)
{
	struct rawpmu_counter_set set = group_set(group, scope);
	unsigned int flags = scope->flags | more_flags;

	if (flags & RAWPMU_COUNT_CGROUP)
		return rawpmu_count_cgroup(pmu, &set, flags, scope->cpus, scope->cpus_size,
					   scope->cgroup_fd);
	if (flags & RAWPMU_COUNT_PER_CPU)
		return rawpmu_count_cpus(pmu, &set, flags, scope->cpus, scope->cpus_size);
	return rawpmu_count_threads(pmu, &set, flags);
}

static bool is_fault_of_event(int error)
{
	return error == EINVAL || error == EOPNOTSUPP || error == EIO || error == ENODEV;
}

bool event_is_refused(struct rawpmu *pmu, const struct rawpmu_event *event,
		      const struct count_scope *scope)
{
	struct event_group alone = {};

	return (rawpmu_set_add_event(&alone.set, event) < 0 ||
		request(pmu, &alone, scope, RAWPMU_COUNT_TRY)) && is_fault_of_event(errno);
}

/* The module knows no names, so try each event alone to find one that fails the same way. */
static _Noreturn void die_refused(struct rawpmu *pmu, const struct event_group *group,
				  const struct count_scope *scope)
{
	int error = errno;
	char *cause = allocated(strdup(rawpmu_error()));

	for (unsigned int i = 0; is_fault_of_event(error) && i < group->nr_events; i++) {
		if (event_is_refused(pmu, group->events[i], scope) && errno == error)
			die("cannot count '%s': %s", group->events[i]->name, rawpmu_error());
	}
	die("%s", cause);
}

void group_add_as_set(struct rawpmu *pmu, const struct event_group *group,
		      const struct count_scope *scope)
{
	struct rawpmu_counter_set set = group_set(group, scope);

	if (rawpmu_count_add_set(pmu, &set) < 0)
		die("%s", rawpmu_error());
}

bool group_start(struct rawpmu *pmu, const struct event_group *group,
		 const struct count_scope *scope)
{
	if (!request(pmu, group, scope, 0))
		return true;
	if (errno != ENOSPC)
		die_refused(pmu, group, scope);
	return false;
}

int64_t group_value(const struct event_group *group, unsigned int event, const uint64_t *counts)
{
	counts += group->first_count[event];
	for (unsigned int i = 0; i < rawpmu_event_nr_counts(group->events[event]); i++) {
		if (counts[i] == RAWPMU_NOT_COUNTED)
			return NOT_COUNTED;
	}
	return rawpmu_event_from_counts(group->events[event], counts);
}
