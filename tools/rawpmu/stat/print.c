// SPDX-License-Identifier: GPL-2.0
/* The report of rawpmu stat: perf's text and -x columns, or JSON. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "clocks.h"
#include "common/escape.h"
#include "stat/print.h"

#define COUNT_SIZE	32
#define NAME_WIDTH	28

static bool is_text(const struct stat_request *request)
{
	return !request->json && !request->separator;
}

static double seconds(long double ns)
{
	return (double)(ns / NS_PER_SECOND);
}

static const char *unit_of(const struct stat_count *count)
{
	if (count->source == SOURCE_ENERGY)
		return "Joules";
	if (is_clock(&count->event))
		return "msec";
	return count->source == SOURCE_TOOL ? "ns" : "";
}

static const char *count_text(const struct stat_line *line, char text[COUNT_SIZE])
{
	const struct stat_result *result = line->result;

	if (result->disturbed)
		return "<disturbed>";
	if (!result->runs)
		return "<not counted>";
	if (line->count->source == SOURCE_ENERGY)
		snprintf(text, COUNT_SIZE, "%.3Lf", result->mean * JOULES_PER_COUNT);
	else if (is_clock(&line->count->event))
		snprintf(text, COUNT_SIZE, "%.2Lf", result->mean / NS_PER_MS);
	else
		snprintf(text, COUNT_SIZE, "%" PRId64, result_mean(result));
	return text;
}

static double running_share(const struct stat_result *result)
{
	return result->enabled_ns ? 100 * (double)result->running_ns / (double)result->enabled_ns :
				    100;
}

static uint64_t per_run(const struct stat_result *result, uint64_t sum)
{
	return result->reads ? sum / result->reads : 0;
}

static void print_ids(FILE *file, const char *what, const struct id_list *list)
{
	fprintf(file, "%s id ", what);
	for (size_t i = 0; i < list->count; i++)
		fprintf(file, "%c%d", i ? ',' : '\'', list->ids[i]);
	putc('\'', file);
}

static void print_target(FILE *file, const struct stat_request *request)
{
	if (request->pids.count) {
		print_ids(file, "process", &request->pids);
	} else if (request->tids.count) {
		print_ids(file, "thread", &request->tids);
	} else if (request->cgroup) {
		fputs("cgroup '", file);
		print_text(file, request->cgroup);
		putc('\'', file);
	} else if (request->cpu_list) {
		fputs("'CPU(s) ", file);
		print_text(file, request->cpu_list);
		putc('\'', file);
	} else if (request->scope.flags & RAWPMU_COUNT_PER_CPU) {
		fputs("'system wide'", file);
	} else {
		for (char **word = request->argv; *word; word++) {
			putc(word == request->argv ? '\'' : ' ', file);
			print_text(file, *word);
		}
		putc('\'', file);
	}
}

void stat_print_heading(FILE *file, const struct stat_request *request)
{
	if (!is_text(request))
		return;
	if (request->interval_ms) {
		fprintf(file, "# %14s %s%18s      event\n", "time",
			request->each_cpu ? "CPU     " : "", "count");
		return;
	}
	fputs("\n Performance counter stats for ", file);
	print_target(file, request);
	fputs(":\n\n", file);
}

static void start_text_line(FILE *file, const struct stat_request *request,
			    const struct stat_line *line)
{
	if (request->interval_ms)
		fprintf(file, "%16.9f ", seconds(line->time_ns));
	if (request->each_cpu)
		fprintf(file, "CPU%-4d ", line->cpu);
}

static void print_text_line(FILE *file, const struct stat_request *request,
			    const struct stat_line *line)
{
	const struct stat_result *result = line->result;
	const char *name = line->count->event.name;
	char count[COUNT_SIZE];

	start_text_line(file, request, line);
	fprintf(file, "%18s %-4s ", count_text(line, count), unit_of(line->count));
	print_text(file, name);
	if (result->runs > 1 && !result->disturbed)
		fprintf(file, "  ( +- %.2f%% )", result_noise(result));
	if (result->running_ns != result->enabled_ns)
		fprintf(file, "  (%.2f%%)", running_share(result));
	if (result_is_estimate(result))
		fputs("  (estimated)", file);
	if (result->partial)
		fputs("  (partial)", file);
	if (line->pass)
		fprintf(file, "  (pass %zu)", line->pass);
	if (line->ratio.name)
		fprintf(file, "%*s  # %8.2f %s",
			strlen(name) < NAME_WIDTH ? NAME_WIDTH - (int)strlen(name) : 0, "",
			line->ratio.value, line->ratio.text);
	putc('\n', file);
}

/* As in RFC 4180. A raw event's name has commas. */
static void print_field(FILE *file, const char *text, const char *separator)
{
	if (!strstr(text, separator) && !strpbrk(text, "\"\r\n")) {
		fputs(text, file);
		return;
	}
	putc('"', file);
	for (; *text; text++) {
		if (*text == '"')
			putc('"', file);
		putc(*text, file);
	}
	putc('"', file);
}

static void start_columns(FILE *file, const struct stat_request *request,
			  const struct stat_line *line)
{
	if (request->interval_ms)
		fprintf(file, "%.9f%s", seconds(line->time_ns), request->separator);
	if (request->each_cpu)
		fprintf(file, "CPU%d%s", line->cpu, request->separator);
}

static void end_columns(FILE *file, const struct stat_request *request, bool estimated)
{
	if (request->multiplex)
		fprintf(file, "%s%s", request->separator, estimated ? "estimated" : "");
	putc('\n', file);
}

/* perf's last two columns, a metric and its unit, hold the pass if there is one. */
static void print_columns(FILE *file, const struct stat_request *request,
			  const struct stat_line *line)
{
	const struct stat_result *result = line->result;
	const char *separator = request->separator;
	char count[COUNT_SIZE];

	start_columns(file, request, line);
	print_field(file, count_text(line, count), separator);
	fprintf(file, "%s%s%s", separator, unit_of(line->count), separator);
	print_field(file, line->count->event.name, separator);
	if (request->runs > 1)
		fprintf(file, "%s%.2f%%", separator, result_noise(result));
	fprintf(file, "%s%" PRIu64 "%s%.2f%s", separator, per_run(result, result->running_ns),
		separator, running_share(result), separator);
	if (line->pass)
		fprintf(file, "%zu", line->pass);
	else if (line->ratio.name)
		fprintf(file, "%.2f", line->ratio.value);
	fputs(separator, file);
	print_field(file, line->pass ? "pass" : line->ratio.text ?: "", separator);
	end_columns(file, request, result_is_estimate(result));
}

static void set_number(json_t *object, const char *key, int64_t value)
{
	json_object_set_new(object, key, json_integer(value));
}

static void set_flag(json_t *object, const char *key, bool value)
{
	if (value)
		json_object_set_new(object, key, json_true());
}

static void set_place(json_t *object, const struct stat_request *request,
		      const struct stat_line *line)
{
	if (request->interval_ms)
		set_number(object, "time_ns", line->time_ns);
	if (request->each_cpu)
		set_number(object, "cpu", line->cpu);
}

/* Null if the event never counted. */
static json_t *json_count(const struct stat_line *line, int64_t value)
{
	if (!line->result->runs)
		return json_null();
	return line->count->source == SOURCE_ENERGY ? json_real((double)value * JOULES_PER_COUNT) :
						      json_integer(value);
}

static void set_spread(json_t *object, const struct stat_line *line)
{
	const struct stat_result *result = line->result;
	double unit = line->count->source == SOURCE_ENERGY ? JOULES_PER_COUNT : 1;

	set_number(object, "runs", result->runs);
	json_object_set_new(object, "min", json_count(line, result->minimum));
	json_object_set_new(object, "max", json_count(line, result->maximum));
	json_object_set_new(object, "stddev",
			    result->runs ? json_real(unit * result_deviation(result)) : json_null());
}

static void print_object(FILE *file, const struct stat_request *request,
			 const struct stat_line *line)
{
	const struct stat_result *result = line->result;
	const char *unit = is_clock(&line->count->event) ? "ns" : unit_of(line->count);
	json_t *object = json_pack("{so sn}", "event", json_text(line->count->event.name), "count");

	/* A script that knows no flags must not take a wrong number for a count. */
	if (result->runs)
		json_object_set_new(object, result->disturbed ? "at_least" : "count",
				    json_count(line, result_mean(result)));
	if (*unit)
		json_object_set_new(object, "unit", json_string(unit));
	set_place(object, request, line);
	if (line->pass)
		set_number(object, "pass", (int64_t)line->pass);
	if (request->runs > 1)
		set_spread(object, line);
	set_number(object, "enabled_ns", (int64_t)per_run(result, result->enabled_ns));
	set_number(object, "running_ns", (int64_t)per_run(result, result->running_ns));
	set_flag(object, "disturbed", result->disturbed);
	set_flag(object, "partial", result->partial);
	set_flag(object, "estimated", result_is_estimate(result));
	if (line->ratio.name) {
		json_object_set_new(object, "metric", json_string(line->ratio.name));
		json_object_set_new(object, "value", json_real(line->ratio.value));
	}
	print_json_line(file, object);
}

void stat_print_count(FILE *file, const struct stat_request *request, const struct stat_line *line)
{
	if (request->json)
		print_object(file, request, line);
	else if (request->separator)
		print_columns(file, request, line);
	else
		print_text_line(file, request, line);
}

void stat_print_gap(FILE *file, const struct stat_request *request)
{
	if (is_text(request) && !request->interval_ms)
		putc('\n', file);
}

static const char *value_text(const struct stat_value *value, char text[COUNT_SIZE])
{
	double size = fabs(value->value);

	if (!isfinite(size))
		return value->stat->lacks ? "<not supported>" : "<not counted>";
	snprintf(text, COUNT_SIZE, (size && size < 0.1) || size > 1e15 ? "%.3g" : "%.2f",
		 value->value);
	return text;
}

static void print_metric_text(FILE *file, const struct stat_request *request,
			      const struct stat_line *line, const struct stat_value *value)
{
	const struct rawpmu_metric *metric = value->stat->metric;
	char number[COUNT_SIZE], *unit = escape_text(metric->unit);

	start_text_line(file, request, line);
	fprintf(file, "%18s %-4s ", value_text(value, number), value->stat->lacks ? "" : unit);
	print_text(file, metric->name);
	if (metric->core_type)
		fprintf(file, "  (%s)", rawpmu_core_type_name(metric->core_type));
	fprintf(file, "%s%s%s", value->estimated ? "  (estimated)" : "",
		value->partial ? "  (partial)" : "", value->stat->split ? "  (split)" : "");
	if (value->stat->lacks) {
		fputs("  # ", file);
		print_text(file, value->stat->lacks);
	}
	putc('\n', file);
	free(unit);
}

/* As in perf, the columns of a count stay empty, and the last has the unit and the name. */
static void print_metric_columns(FILE *file, const struct stat_request *request,
				 const struct stat_line *line, const struct stat_value *value)
{
	const struct rawpmu_metric *metric = value->stat->metric;
	char number[COUNT_SIZE], label[BUFSIZ];

	start_columns(file, request, line);
	for (int i = request->runs > 1 ? 6 : 5; i; i--)
		fputs(request->separator, file);
	print_field(file, value_text(value, number), request->separator);
	fputs(request->separator, file);
	snprintf(label, sizeof(label), "%s%s%s%s%s", metric->unit, *metric->unit ? "  " : "",
		 metric->name, metric->core_type ? " " : "",
		 metric->core_type ? rawpmu_core_type_name(metric->core_type) : "");
	print_field(file, label, request->separator);
	end_columns(file, request, value->estimated);
}

static void print_metric_object(FILE *file, const struct stat_request *request,
				const struct stat_line *line, const struct stat_value *value)
{
	const struct rawpmu_metric *metric = value->stat->metric;
	json_t *object = json_pack("{so so}", "metric", json_text(metric->name), "value",
				   isfinite(value->value) ? json_real(value->value) : json_null());

	if (*metric->unit)
		json_object_set_new(object, "unit", json_text(metric->unit));
	if (metric->core_type)
		json_object_set_new(object, "pmu",
				    json_string(rawpmu_core_type_name(metric->core_type)));
	set_place(object, request, line);
	set_flag(object, "partial", value->partial);
	set_flag(object, "estimated", value->estimated);
	set_flag(object, "split", value->stat->split);
	if (value->stat->lacks)
		json_object_set_new(object, "lacks", json_text(value->stat->lacks));
	print_json_line(file, object);
}

void stat_print_metric(FILE *file, const struct stat_request *request, const struct stat_line *line,
		       const struct stat_value *value)
{
	if (request->json)
		print_metric_object(file, request, line, value);
	else if (request->separator)
		print_metric_columns(file, request, line, value);
	else
		print_metric_text(file, request, line, value);
}

void stat_print_elapsed(FILE *file, const struct stat_request *request,
			const struct stat_result *elapsed_ns)
{
	if (!is_text(request))
		return;
	fprintf(file, "\n%18.9f seconds time elapsed", seconds(elapsed_ns->mean));
	if (elapsed_ns->runs > 1)
		fprintf(file, "  ( +- %.2f%% over %u runs )", result_noise(elapsed_ns),
			elapsed_ns->runs);
	fputs("\n\n", file);
}
