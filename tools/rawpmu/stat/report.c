// SPDX-License-Identifier: GPL-2.0
/* Decides which lines a report has, and calculates its metrics. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "common/output.h"
#include "stat/print.h"
#include "stat/report.h"

/* On a hybrid, some cores may lack an event. With cpu_core/.../, the user chose that. */
static bool lacks_some_cores(const struct rawpmu_event *event, const struct stat_result *result)
{
	bool names_its_cores = !strncasecmp(event->name, "cpu_", 4) && strchr(event->name, '/');

	return !names_its_cores && result->runs && result->running_ns < result->selected_ns;
}

static bool has_line(const struct stat_report *report, size_t count, size_t row)
{
	const struct stat_result *result = &report->rows[row].results[count];
	enum stat_source source = report->schedule->counts[count].source;

	if (!report->schedule->request->each_cpu)
		return true;
	if (source == SOURCE_TOOL)
		return !row;
	/* None for a CPU that was offline all along, or whose energy another CPU has. */
	return !result->reads || (source == SOURCE_ENERGY ? result->running_ns : result->enabled_ns) ||
	       (report->schedule->request->cgroup && source != SOURCE_ENERGY);
}

static void report_count(struct stat_report *report, struct stat_line line, size_t count,
			 size_t row)
{
	const struct stat_schedule *schedule = report->schedule;
	const struct stat_request *request = schedule->request;
	struct stat_result *results = report->rows[row].results, *result = &results[count];

	report->disturbed |= result->disturbed;
	report->partial |= result->partial;
	line.count = &schedule->counts[count];
	line.result = result;
	if (lacks_some_cores(&line.count->event, result))
		result->partial = report->on_some_cores = true;
	if (request->passes || schedule_nr_runs(schedule) > 1)
		line.pass = line.count->pass + 1;
	if (count < request->nr_events)
		line.ratio = ratio_of(schedule, results, count);
	if (has_line(report, count, row))
		stat_print_count(report->file, request, &line);
}

static struct stat_value value_of(const struct stat_schedule *schedule,
				  const struct stat_metric *stat, const struct stat_result *results)
{
	struct stat_value value = { .stat = stat, .value = NAN };
	bool counted = true;
	double *values;

	if (stat->lacks)
		return value;
	values = allocated(calloc(stat->metric->nr_events + 1, sizeof(*values)));
	for (unsigned int i = 0; i < stat->metric->nr_events; i++) {
		const struct stat_result *result = &results[stat->counts[i]];

		values[i] = (double)result->mean;
		if (schedule->counts[stat->counts[i]].source == SOURCE_ENERGY)
			values[i] *= JOULES_PER_COUNT;
		counted &= result->runs && !result->disturbed;
		value.estimated |= result_is_estimate(result);
		value.partial |= result->partial;
	}
	if (counted)
		value.value = rawpmu_metric_value(stat->metric, values);
	free(values);
	return value;
}

/* On a hybrid, a type of core on which nothing ran gets no line if another type has a value. */
static bool is_superfluous(const struct stat_value *values, size_t nr_values, size_t i)
{
	const struct rawpmu_metric *metric = values[i].stat->metric;

	if (!metric->core_type || !isnan(values[i].value) || metric->lacks)
		return false;
	for (size_t other = 0; other < nr_values; other++) {
		if (!isnan(values[other].value) &&
		    !strcmp(values[other].stat->metric->name, metric->name))
			return true;
	}
	return false;
}

static void report_metrics(struct stat_report *report, struct stat_line line,
			   const struct stat_result *results)
{
	const struct stat_schedule *schedule = report->schedule;
	size_t nr_values = schedule->request->nr_metrics;
	struct stat_value *values = allocated(calloc(nr_values, sizeof(*values)));

	for (size_t i = 0; i < nr_values; i++)
		values[i] = value_of(schedule, &schedule->metrics[i], results);
	stat_print_gap(report->file, schedule->request);
	for (size_t i = 0; i < nr_values; i++) {
		if (is_superfluous(values, nr_values, i))
			continue;
		report->split |= values[i].stat->split;
		stat_print_metric(report->file, schedule->request, &line, &values[i]);
	}
	free(values);
}

bool report_results(struct stat_report *report, long long time_ns)
{
	const struct stat_schedule *schedule = report->schedule;
	struct stat_line line = { .time_ns = time_ns };

	for (size_t count = 0; count < schedule->nr_counts; count++) {
		for (size_t row = 0; row < report->nr_rows; row++) {
			line.cpu = report->rows[row].scope;
			report_count(report, line, count, row);
		}
	}
	for (size_t row = 0; row < report->nr_rows; row++) {
		line.cpu = report->rows[row].scope;
		if (schedule->request->nr_metrics)
			report_metrics(report, line, report->rows[row].results);
		memset(report->rows[row].results, 0, schedule->nr_counts * sizeof(struct stat_result));
	}
	return output_flush();
}

void report_caveats(const struct stat_report *report)
{
	if (report->disturbed)
		note("a count was disturbed: something else, such as perf or wrmsr, used its registers");
	if (report->on_some_cores)
		note("a count is partial, since only some of the cores have its event: keep to those with taskset or -C");
	if (report->partial)
		note("the counts are partial, since they lack what untraced threads did");
	if (report->split)
		note("a metric is split: its events do not fit together, so it holds only if the work is the same in each pass");
}
