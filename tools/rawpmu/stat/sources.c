// SPDX-License-Identifier: GPL-2.0
/* Starts and reads the module's contexts, software events and times together. */
#include <stdlib.h>

#include "child/child.h"
#include "clocks.h"
#include "common/message.h"
#include "stat/sources.h"

static bool needs_perf(const struct stat_sources *sources, size_t i)
{
	const struct stat_count *count = &sources->schedule->counts[i];

	return count->source == SOURCE_SOFTWARE && !(sources->timer && is_clock(&count->event));
}

/* In the child, which rawpmu_spawn() attaches to one context only. */
static int prepare_command(void *second)
{
	if (second && rawpmu_attach(second, 0, RAWPMU_ATTACH_ON_EXEC))
		return -1;
	return child_prepare(NULL);
}

static pid_t start_command(struct stat_sources *sources)
{
	const struct stat_request *request = sources->schedule->request;
	struct rawpmu *core = sources->contexts[SOURCE_CORE].pmu;
	struct rawpmu *free_running = sources->contexts[SOURCE_FREE_RUNNING].pmu;

	if (!counts_command(request))
		return child_start(NULL, request->argv);
	child_before_spawn();
	return child_after_spawn(rawpmu_spawn(core ?: free_running, request->argv, prepare_command,
					      core ? free_running : NULL));
}

pid_t sources_start(struct stat_sources *sources)
{
	const struct stat_schedule *schedule = sources->schedule;
	bool only_cores = true;

	for (enum stat_source source = 0; source < NR_CONTEXTS; source++) {
		struct stat_context *context = &sources->contexts[source];

		context_start(context, schedule, source, sources->run, sources->nr_rows);
		if (!sources->timer && context->pmu && source != SOURCE_ENERGY)
			sources->timer = context;
	}
	sources->software.request = schedule->request;
	for (size_t i = 0; i < schedule->nr_counts; i++) {
		only_cores &= schedule->counts[i].source == SOURCE_CORE;
		if (counts_in_run(schedule, i, sources->run) && needs_perf(sources, i))
			software_start(&sources->software, &schedule->counts[i].event, i);
	}
	/* Starting each took a while, and all must cover the same time. */
	sources->read_ns = now_ns();
	if (!only_cores)
		sources_discard(sources);
	return schedule->request->argv[0] ? start_command(sources) : 0;
}

static int64_t nanoseconds(struct timeval time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_usec * 1000;
}

static void read_row(struct stat_sources *sources, struct stat_row *rows, size_t row,
		     const int64_t *tool_ns)
{
	const struct stat_schedule *schedule = sources->schedule;
	uint64_t elapsed_ns = tool_ns[RAWPMU_EVENT_DURATION_TIME], clock_ns = 0;

	for (enum stat_source source = 0; source < NR_CONTEXTS; source++) {
		struct stat_context *context = &sources->contexts[source];
		uint64_t time_ns = context_read(context, rows, row, sources->untraced);

		clock_ns = context == sources->timer ? time_ns : clock_ns;
	}
	for (size_t i = 0; i < schedule->nr_counts; i++) {
		const struct stat_count *count = &schedule->counts[i];
		struct stat_result *result = &rows[row].results[i];

		if (!counts_in_run(schedule, i, sources->run))
			continue;
		result->elapsed_ns += elapsed_ns;
		if (needs_perf(sources, i))
			software_read(&sources->software, i, &rows[row]);
		else if (count->source == SOURCE_SOFTWARE)
			result_add_whole(result, (int64_t)clock_ns, clock_ns);
		else if (count->source == SOURCE_TOOL)
			result_add_whole(result, tool_ns[count->event.encodings[0].config],
					 elapsed_ns);
	}
}

static void read_rows(struct stat_sources *sources, struct stat_row *rows)
{
	struct rusage before = sources->children, *now = &sources->children;
	int64_t tool_ns[RAWPMU_EVENT_SYSTEM_TIME + 1];

	getrusage(RUSAGE_CHILDREN, now);
	tool_ns[RAWPMU_EVENT_USER_TIME] = nanoseconds(now->ru_utime) - nanoseconds(before.ru_utime);
	tool_ns[RAWPMU_EVENT_SYSTEM_TIME] = nanoseconds(now->ru_stime) - nanoseconds(before.ru_stime);
	tool_ns[RAWPMU_EVENT_DURATION_TIME] = now_ns() - sources->read_ns;
	sources->read_ns += tool_ns[RAWPMU_EVENT_DURATION_TIME];
	for (size_t row = 0; row < sources->nr_rows; row++)
		read_row(sources, rows, row, tool_ns);
}

void sources_read(struct stat_sources *sources)
{
	read_rows(sources, sources->rows);
}

void sources_discard(struct stat_sources *sources)
{
	struct stat_result *dropped = allocated(calloc(sources->schedule->nr_counts + 1,
						       sizeof(*dropped)));
	struct stat_row *rows = allocated(calloc(sources->nr_rows, sizeof(*rows)));

	for (size_t row = 0; row < sources->nr_rows; row++)
		rows[row] = (struct stat_row){ sources->rows[row].scope, dropped };
	read_rows(sources, rows);
	free(rows);
	free(dropped);
}

void sources_end(struct stat_sources *sources)
{
	for (enum stat_source source = 0; source < NR_CONTEXTS; source++)
		context_end(&sources->contexts[source]);
	software_end(&sources->software);
}
