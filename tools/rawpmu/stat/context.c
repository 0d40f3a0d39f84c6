// SPDX-License-Identifier: GPL-2.0
/* Counts through the module, and turns its totals into results. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/claim-note.h"
#include "common/message.h"
#include "stat/context.h"

static void choose_sets(struct stat_context *context, size_t run)
{
	const struct stat_schedule *schedule = context->schedule;

	if (context->source == SOURCE_CORE) {
		if (!schedule->passes.count || !schedule->passes.groups[run].nr_events)
			return;
		context->sets = &schedule->passes.groups[run];
		context->nr_sets = schedule->request->multiplex ? schedule->passes.count : 1;
		return;
	}
	for (size_t i = 0; i < schedule->nr_counts; i++) {
		if (schedule->counts[i].source != context->source || !counts_in_run(schedule, i, run))
			continue;
		context->own_set = context->own_set ?: allocated(calloc(1, sizeof(*context->sets)));
		context->sets = context->own_set;
		context->nr_sets = 1;
		if (!group_add(context->own_set, &schedule->counts[i].event))
			die("%s", rawpmu_error());
	}
}

static void attach(struct rawpmu *pmu, const struct id_list *list, const char *what,
		   unsigned int flags)
{
	for (size_t i = 0; i < list->count; i++) {
		if (rawpmu_attach(pmu, list->ids[i], flags))
			die("cannot attach to %s %d: %s", what, list->ids[i], rawpmu_error());
	}
}

void context_start(struct stat_context *context, const struct stat_schedule *schedule,
		   enum stat_source source, size_t run, size_t nr_rows)
{
	const struct stat_request *request = schedule->request;
	struct count_scope scope = scope_of(request, source);

	*context = (struct stat_context){ .schedule = schedule, .source = source };
	choose_sets(context, run);
	if (!context->nr_sets)
		return;
	context->previous = allocated(calloc(nr_rows * context->nr_sets,
					     sizeof(*context->previous)));
	context->pmu = open_for_counting();
	if (!group_start(context->pmu, context->sets, &scope))
		die_no_room(request);
	for (size_t set = 1; set < context->nr_sets; set++)
		group_add_as_set(context->pmu, &context->sets[set], &scope);
	if (source == SOURCE_ENERGY)
		return;
	attach(context->pmu, &request->pids, "process", RAWPMU_ATTACH_PROCESS);
	attach(context->pmu, &request->tids, "thread", 0);
	note_claim(context->pmu);
}

void context_rotate(struct stat_context *context)
{
	if (context->nr_sets < 2)
		return;
	context->selected = (context->selected + 1) % context->nr_sets;
	if (rawpmu_count_select(context->pmu, context->selected))
		die("%s", rawpmu_error());
}

/* Returns what was added since *previous, and brings that up to date. */
static struct rawpmu_counts read_difference(struct stat_context *context, size_t set, int scope,
					    struct rawpmu_counts *previous)
{
	struct rawpmu_counts now, added;

	if (rawpmu_count_read_set(context->pmu, set, scope, &now))
		die("%s", rawpmu_error());
	added = now;
	added.time_ns -= previous->time_ns;
	for (unsigned int i = 0; i < now.nr_counts; i++) {
		added.values[i] -= previous->values[i];
		added.running_ns[i] -= previous->running_ns[i];
	}
	*previous = now;
	return added;
}

static void add_event(struct stat_result *result, const struct event_group *set, unsigned int event,
		      const struct rawpmu_counts *added, uint64_t enabled_ns)
{
	unsigned int first = set->first_count[event];
	unsigned int nr_counts = rawpmu_event_nr_counts(set->events[event]);
	int64_t value = group_value(set, event, (const uint64_t *)added->values);
	uint64_t running_ns = UINT64_MAX;

	/* With several counts, the shortest time. */
	for (unsigned int i = first; i < first + nr_counts; i++)
		running_ns = MIN(running_ns, added->running_ns[i]);
	if (running_ns && added->time_ns < enabled_ns)
		value = llroundl((long double)value * enabled_ns / added->time_ns);
	/* A process that slept throughout has truly counted nothing. */
	if (running_ns || !enabled_ns)
		result_add(result, value);
	result->reads++;
	result->enabled_ns += enabled_ns;
	result->selected_ns += added->time_ns;
	result->running_ns += running_ns;
	result->disturbed |= !!(added->disturbed >> first & ((1ULL << nr_counts) - 1));
	result->partial |= !!(added->flags & RAWPMU_COUNTS_PARTIAL);
}

uint64_t context_read(struct stat_context *context, struct stat_row *rows, size_t row,
		      struct untraced *untraced)
{
	struct rawpmu_counts added[RAWPMU_MAX_SETS];
	uint64_t enabled_ns = 0;

	for (size_t set = 0; set < context->nr_sets; set++) {
		added[set] = read_difference(context, set, rows[row].scope,
					     &context->previous[row * context->nr_sets + set]);
		enabled_ns += added[set].time_ns;
	}
	for (size_t set = 0; set < context->nr_sets; set++) {
		const struct event_group *group = &context->sets[set];

		for (unsigned int i = 0; i < group->nr_events; i++) {
			const struct stat_count *count = (const struct stat_count *)group->events[i];

			add_event(&rows[row].results[count - context->schedule->counts], group, i,
				  &added[set], enabled_ns);
		}
		if (!set && added[set].flags & RAWPMU_COUNTS_PARTIAL)
			untraced_ask(untraced, context->pmu);
	}
	return enabled_ns;
}

void context_end(struct stat_context *context)
{
	rawpmu_close(context->pmu);
	free(context->previous);
	free(context->own_set);
}
