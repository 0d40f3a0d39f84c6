// SPDX-License-Identifier: GPL-2.0
/* Finds each event a pass, by asking the module what fits. */
#include <stdlib.h>
#include <string.h>

#include "common/claim-note.h"
#include "common/message.h"
#include "events/passes.h"
#include "rawpmu-msr.h"

void claim_for_passes(struct rawpmu *pmu, const struct count_scope *scope,
		      const struct rawpmu_event *first)
{
	struct count_scope trial = *scope;
	struct event_group alone = {};
	char *cause;

	if (!rawpmu_claim(pmu)) {
		note_claim(pmu);
		return;
	}
	/* Trying an event gives a more helpful error than the claim does. */
	cause = allocated(strdup(rawpmu_error()));
	trial.flags |= RAWPMU_COUNT_TRY;
	group_add(&alone, first);
	group_start(pmu, &alone, &trial);
	die("%s", cause);
}

bool passes_join(struct passes *passes, size_t pass, struct rawpmu *pmu,
		 const struct count_scope *scope, const struct rawpmu_event *const *events,
		 size_t nr_events)
{
	struct event_group larger = {};
	struct count_scope trial = *scope;

	if (pass < passes->count)
		larger = passes->groups[pass];
	for (size_t i = 0; i < nr_events; i++) {
		if (!group_add(&larger, events[i]))
			return false;
	}
	trial.flags |= RAWPMU_COUNT_TRY;
	if (nr_events && !group_start(pmu, &larger, &trial))
		return false;

	if (pass == passes->count)
		passes->groups = allocated(reallocarray(passes->groups, ++passes->count,
							sizeof(larger)));
	passes->groups[pass] = larger;
	return true;
}

size_t passes_add(struct passes *passes, struct rawpmu *pmu, const struct count_scope *scope,
		  const struct rawpmu_event *const *events, size_t nr_events)
{
	for (size_t pass = 0; pass <= passes->count; pass++) {
		if (passes_join(passes, pass, pmu, scope, events, nr_events))
			return pass;
	}
	if (nr_events == 1)
		die("cannot count '%s' even alone: %s", events[0]->name, rawpmu_error());
	die("the group from '%s' to '%s' must count in one pass, but %s: split it",
	    events[0]->name, events[nr_events - 1]->name, rawpmu_error());
}

/* How many events of a list share braces with its first, that one included. */
static size_t nr_in_braces(const struct rawpmu_event *events, size_t nr_events)
{
	size_t size = 1;

	while (size < nr_events && events[size].with_previous)
		size++;
	return size;
}

void passes_add_list(struct passes *passes, struct rawpmu *pmu, const struct count_scope *scope,
		     const struct rawpmu_event *events, size_t nr_events)
{
	const struct rawpmu_event **list = allocated(calloc(nr_events + 1, sizeof(void *)));
	size_t size;

	for (size_t i = 0; i < nr_events; i++)
		list[i] = &events[i];
	for (size_t first = 0; first < nr_events; first += size) {
		size = nr_in_braces(&events[first], nr_events - first);
		passes_add(passes, pmu, scope, &list[first], size);
	}
	free(list);
}
