// SPDX-License-Identifier: GPL-2.0
/* Gives each event a pass, and keeps those of a metric together. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "stat/schedule.h"

#define NONE	SIZE_MAX

enum stat_source source_of(const struct rawpmu_event *event)
{
	switch (event->encodings[0].source) {
	case RAWPMU_EVENT_FREE_RUNNING:
		return event->encodings[0].config >= RAWPMU_FREE_ENERGY_PKG ? SOURCE_ENERGY :
									      SOURCE_FREE_RUNNING;
	case RAWPMU_EVENT_SOFTWARE:
		return SOURCE_SOFTWARE;
	case RAWPMU_EVENT_TOOL:
		return SOURCE_TOOL;
	default:
		return SOURCE_CORE;
	}
}

bool is_clock(const struct rawpmu_event *event)
{
	return source_of(event) == SOURCE_SOFTWARE &&
	       (event->encodings[0].config == PERF_COUNT_SW_TASK_CLOCK ||
		event->encodings[0].config == PERF_COUNT_SW_CPU_CLOCK);
}

struct count_scope scope_of(const struct stat_request *request, enum stat_source source)
{
	struct count_scope scope = request->scope;

	/* Nothing says whose energy it was, so it is that of the CPUs. */
	if (source == SOURCE_ENERGY)
		scope.flags = RAWPMU_COUNT_PER_CPU;
	return scope;
}

void die_no_room(const struct stat_request *request)
{
	die("%s%s", rawpmu_error(), request->passes || request->multiplex ? "" :
	    ": ask for fewer, rerun a command for the rest with --passes, or estimate with --multiplex");
}

static struct rawpmu *trials_for(struct stat_schedule *schedule, const struct rawpmu_event *event)
{
	schedule->trials = schedule->trials ?: open_for_counting();
	if (!schedule->claimed && source_of(event) == SOURCE_CORE) {
		claim_for_passes(schedule->trials, &schedule->request->scope, event);
		schedule->claimed = true;
	}
	return schedule->trials;
}

static struct rawpmu_event in_chosen_mode(const struct stat_request *request,
					  const struct rawpmu_event *given)
{
	struct rawpmu_event event = *given;

	if (source_of(given) != SOURCE_CORE || given->has_mode)
		return event;
	for (unsigned int i = 0; i < event.nr_encodings; i++) {
		event.encodings[i].user = !request->all_kernel;
		event.encodings[i].kernel = !request->all_user;
	}
	return event;
}

static size_t add_count(struct stat_schedule *schedule, const struct rawpmu_event *event,
			size_t pass)
{
	schedule->counts[schedule->nr_counts] = (struct stat_count){
		.event = in_chosen_mode(schedule->request, event),
		.source = source_of(event),
		.pass = pass,
	};
	return schedule->nr_counts++;
}

/* The count that has the same event in that pass, or in any for NONE. Else NONE. */
static size_t find_count(const struct stat_schedule *schedule, const struct rawpmu_event *given,
			 size_t pass)
{
	struct rawpmu_event event = in_chosen_mode(schedule->request, given);

	for (size_t i = 0; i < schedule->nr_counts; i++) {
		const struct rawpmu_event *other = &schedule->counts[i].event;

		if ((pass == NONE || schedule->counts[i].pass == pass) &&
		    other->nr_encodings == event.nr_encodings &&
		    !strcmp(other->formula, event.formula) &&
		    !memcmp(other->encodings, event.encodings,
			    event.nr_encodings * sizeof(*event.encodings)))
			return i;
	}
	return NONE;
}

/* The cores' events among the counts from first on. The caller free()s the list. */
static const struct rawpmu_event **core_events(const struct stat_schedule *schedule, size_t first,
					       size_t *nr_events)
{
	const struct rawpmu_event **events = allocated(calloc(schedule->nr_counts - first + 1,
							      sizeof(void *)));

	*nr_events = 0;
	for (size_t i = first; i < schedule->nr_counts; i++) {
		if (schedule->counts[i].source == SOURCE_CORE)
			events[(*nr_events)++] = &schedule->counts[i].event;
	}
	return events;
}

/* Puts the counts from first on in the first pass that has room for all of them. */
static void place_together(struct stat_schedule *schedule, size_t first)
{
	size_t nr_events, pass = 0;
	const struct rawpmu_event **events = core_events(schedule, first, &nr_events);

	if (nr_events)
		pass = passes_add(&schedule->passes, trials_for(schedule, *events),
				  &schedule->request->scope, events, nr_events);
	for (size_t i = first; i < schedule->nr_counts; i++)
		schedule->counts[i].pass = pass;
	free(events);
}

/* The same for one pass, which may be a new one. False if they do not fit there. */
static bool place_in(struct stat_schedule *schedule, size_t first, size_t pass)
{
	size_t nr_events;
	const struct rawpmu_event **events = core_events(schedule, first, &nr_events);
	bool fits = !nr_events || passes_join(&schedule->passes, pass, trials_for(schedule, *events),
					      &schedule->request->scope, events, nr_events);

	free(events);
	return fits;
}

/* It needs no trial, since starting to count will show whether they fit. */
static void place_untried(struct stat_schedule *schedule)
{
	struct count_scope trial = schedule->request->scope;
	struct event_group *pass = allocated(calloc(1, sizeof(*pass)));

	schedule->passes = (struct passes){ pass, 1 };
	trial.flags |= RAWPMU_COUNT_TRY;
	for (size_t i = 0; i < schedule->nr_counts; i++) {
		if (schedule->counts[i].source != SOURCE_CORE ||
		    group_add(pass, &schedule->counts[i].event))
			continue;
		/* A trial of those in the full set gets the clearer error from the module. */
		group_start(open_for_counting(), pass, &trial);
		die_no_room(schedule->request);
	}
}

static void schedule_events(struct stat_schedule *schedule)
{
	const struct stat_request *request = schedule->request;
	bool splits = request->passes || request->multiplex;
	size_t first = 0;

	for (size_t i = 0; i < request->nr_events; i++) {
		add_count(schedule, &request->events[i], 0);
		if (splits && (i + 1 == request->nr_events || !request->events[i + 1].with_previous)) {
			place_together(schedule, first);
			first = i + 1;
		}
	}
	if (splits)
		return;
	if (request->runs == 1 && !request->nr_metrics)
		place_untried(schedule);
	else if (!place_in(schedule, 0, 0))
		die_no_room(request);
}

/* Why the module refuses one of the metric's events, or NULL. The caller free()s it. */
static char *find_refusal(struct stat_schedule *schedule, const struct rawpmu_metric *metric)
{
	for (unsigned int i = 0; i < metric->nr_events; i++) {
		struct rawpmu_event event = in_chosen_mode(schedule->request, &metric->events[i]);
		struct count_scope scope = scope_of(schedule->request, source_of(&event));
		char *cause;

		if (source_of(&event) >= NR_CONTEXTS || find_count(schedule, &event, NONE) != NONE ||
		    !event_is_refused(trials_for(schedule, &event), &event, &scope))
			continue;
		return allocated(asprintf(&cause, "cannot count '%s': %s", event.name,
					  rawpmu_error()) < 0 ? NULL : cause);
	}
	return NULL;
}

/* The other sources count all the time beside multiplexed sets, as if in the first. */
static size_t pass_for(const struct stat_schedule *schedule, const struct rawpmu_event *event,
		       size_t pass)
{
	return schedule->request->multiplex && source_of(event) != SOURCE_CORE ? 0 : pass;
}

static bool join_pass(struct stat_schedule *schedule, struct stat_metric *stat, size_t pass)
{
	size_t first = schedule->nr_counts;

	for (unsigned int i = 0; i < stat->metric->nr_events; i++) {
		const struct rawpmu_event *event = &stat->metric->events[i];
		size_t its_pass = pass_for(schedule, event, pass);

		stat->counts[i] = find_count(schedule, event, its_pass);
		if (stat->counts[i] == NONE)
			stat->counts[i] = add_count(schedule, event, its_pass);
	}
	if (place_in(schedule, first, pass))
		return true;
	schedule->nr_counts = first;
	return false;
}

/* The pass that already has most of the metric's events. */
static size_t likeliest_pass(const struct stat_schedule *schedule,
			     const struct rawpmu_metric *metric)
{
	size_t best = 0, most = 0;

	for (size_t pass = 0; pass < schedule->passes.count; pass++) {
		size_t present = 0;

		for (unsigned int i = 0; i < metric->nr_events; i++)
			present += find_count(schedule, &metric->events[i], pass) != NONE;
		if (present > most) {
			most = present;
			best = pass;
		}
	}
	return best;
}

static void schedule_metric(struct stat_schedule *schedule, struct stat_metric *stat)
{
	const struct rawpmu_metric *metric = stat->metric;

	stat->lacks = metric->lacks ? allocated(strdup(metric->lacks)) :
				      find_refusal(schedule, metric);
	if (stat->lacks)
		return;
	stat->counts = allocated(calloc(metric->nr_events + 1, sizeof(*stat->counts)));
	if (join_pass(schedule, stat, likeliest_pass(schedule, metric)))
		return;
	for (size_t pass = 0; pass <= schedule->passes.count; pass++) {
		if (join_pass(schedule, stat, pass))
			return;
	}

	stat->split = true;
	for (unsigned int i = 0; i < metric->nr_events; i++) {
		stat->counts[i] = find_count(schedule, &metric->events[i], NONE);
		if (stat->counts[i] != NONE)
			continue;
		stat->counts[i] = add_count(schedule, &metric->events[i], 0);
		place_together(schedule, stat->counts[i]);
	}
}

static void schedule_metrics(struct stat_schedule *schedule)
{
	const struct stat_request *request = schedule->request;
	bool any = false;

	for (size_t i = 0; i < request->nr_metrics; i++) {
		schedule->metrics[i].metric = request->metrics[i];
		schedule_metric(schedule, &schedule->metrics[i]);
		any |= !schedule->metrics[i].lacks;
	}
	if (!any)
		die("metric '%s': %s", request->metrics[0]->name, schedule->metrics[0].lacks);
	if (schedule_nr_runs(schedule) == 1 || request->passes)
		return;
	if (!request->argv[0] || request->interval_ms)
		die("the metrics need %zu passes: ask for fewer, count a command without -I, or estimate with --multiplex",
		    schedule->passes.count);
	if (stderr_is_for_people(request))
		note("the metrics need %zu passes, so the command runs once for each",
		     schedule->passes.count);
}

/* Linux tells a command's CPU time only once it has ended. */
static void check_times(const struct stat_schedule *schedule)
{
	const struct stat_request *request = schedule->request;

	if (counts_command(request) && !request->interval_ms && !request->delay_ms)
		return;
	for (size_t i = 0; i < schedule->nr_counts; i++) {
		const struct stat_count *count = &schedule->counts[i];

		if (count->source == SOURCE_TOOL &&
		    count->event.encodings[0].config != RAWPMU_EVENT_DURATION_TIME)
			die("cannot count '%s': it is known only for the whole of a command; task-clock has no such limit",
			    count->event.name);
	}
}

void schedule_make(struct stat_schedule *schedule, const struct stat_request *request)
{
	size_t most = request->nr_events;

	for (size_t i = 0; i < request->nr_metrics; i++)
		most += request->metrics[i]->nr_events;
	*schedule = (struct stat_schedule){
		.request = request,
		.counts = allocated(calloc(most + 1, sizeof(struct stat_count))),
		.metrics = allocated(calloc(request->nr_metrics + 1, sizeof(struct stat_metric))),
	};
	schedule_events(schedule);
	if (request->nr_metrics)
		schedule_metrics(schedule);
	check_times(schedule);
	if (request->multiplex && schedule->passes.count > RAWPMU_MAX_SETS)
		die("the events need %zu sets, and at most %d can be multiplexed",
		    schedule->passes.count, RAWPMU_MAX_SETS);
}

size_t schedule_nr_runs(const struct stat_schedule *schedule)
{
	return schedule->request->multiplex ? 1 : schedule->passes.count ?: 1;
}

void schedule_free(struct stat_schedule *schedule)
{
	for (size_t i = 0; i < schedule->request->nr_metrics; i++) {
		free(schedule->metrics[i].lacks);
		free(schedule->metrics[i].counts);
	}
	free(schedule->metrics);
	free(schedule->counts);
	free(schedule->passes.groups);
	rawpmu_close(schedule->trials);
}
