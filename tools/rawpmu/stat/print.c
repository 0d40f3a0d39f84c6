// SPDX-License-Identifier: GPL-2.0
/* The report of rawpmu stat: perf's text and -x columns, or JSON. */
#include <inttypes.h>
#include <string.h>

#include "common/escape.h"
#include "count/stat.h"

#define COUNT_SIZE	sizeof("-9223372036854775808")

static bool is_text(const struct stat_request *request)
{
	return !request->json && !request->separator;
}

static double seconds(long double ns)
{
	return (double)(ns / NS_PER_SECOND);
}

static const char *count_text(const struct stat_result *result, char text[COUNT_SIZE])
{
	if (result->disturbed)
		return "<disturbed>";
	if (!result->runs)
		return "<not counted>";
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

static void print_target(FILE *file, const struct stat_request *request)
{
	if (request->run.pid) {
		fprintf(file, "process id '%d'", request->run.pid);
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

static void print_text_line(FILE *file, const struct stat_request *request,
			    const struct stat_line *line)
{
	const struct stat_result *result = line->result;
	char count[COUNT_SIZE];

	if (request->interval_ms)
		fprintf(file, "%16.9f ", seconds(line->time_ns));
	if (request->each_cpu)
		fprintf(file, "CPU%-4d ", line->cpu);
	fprintf(file, "%18s      ", count_text(result, count));
	print_text(file, line->event);
	if (result->runs > 1 && !result->disturbed)
		fprintf(file, "  ( +- %.2f%% )", result_noise(result));
	if (result->running_ns != result->enabled_ns)
		fprintf(file, "  (%.2f%%)", running_share(result));
	if (result->partial)
		fputs("  (partial)", file);
	if (line->pass)
		fprintf(file, "  (pass %u)", line->pass);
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

/* The unit stays empty. perf's last two columns, a metric and its unit, hold the pass. */
static void print_columns(FILE *file, const struct stat_request *request,
			  const struct stat_line *line)
{
	const struct stat_result *result = line->result;
	const char *separator = request->separator;
	char count[COUNT_SIZE];

	if (request->interval_ms)
		fprintf(file, "%.9f%s", seconds(line->time_ns), separator);
	if (request->each_cpu)
		fprintf(file, "CPU%d%s", line->cpu, separator);
	print_field(file, count_text(result, count), separator);
	fprintf(file, "%s%s", separator, separator);
	print_field(file, line->event, separator);
	if (request->runs > 1)
		fprintf(file, "%s%.2f%%", separator, result_noise(result));
	fprintf(file, "%s%" PRIu64 "%s%.2f%s", separator, per_run(result, result->running_ns),
		separator, running_share(result), separator);
	if (line->pass)
		fprintf(file, "%u%spass\n", line->pass, separator);
	else
		fprintf(file, "%s\n", separator);
}

static void set_number(json_t *object, const char *key, int64_t value)
{
	json_object_set_new(object, key, json_integer(value));
}

static void set_spread(json_t *object, const struct stat_result *result)
{
	bool counted = result->runs;

	set_number(object, "runs", result->runs);
	json_object_set_new(object, "min", counted ? json_integer(result->minimum) : json_null());
	json_object_set_new(object, "max", counted ? json_integer(result->maximum) : json_null());
	json_object_set_new(object, "stddev",
			    counted ? json_real(result_deviation(result)) : json_null());
}

static void print_object(FILE *file, const struct stat_request *request,
			 const struct stat_line *line)
{
	const struct stat_result *result = line->result;
	json_t *object = json_pack("{so sn}", "event", json_text(line->event), "count");

	/* A script that knows no flags must not take a wrong number for a count. */
	if (result->runs)
		set_number(object, result->disturbed ? "at_least" : "count", result_mean(result));
	if (request->interval_ms)
		set_number(object, "time_ns", line->time_ns);
	if (request->each_cpu)
		set_number(object, "cpu", line->cpu);
	if (line->pass)
		set_number(object, "pass", line->pass);
	if (request->runs > 1)
		set_spread(object, result);
	set_number(object, "enabled_ns", (int64_t)per_run(result, result->enabled_ns));
	set_number(object, "running_ns", (int64_t)per_run(result, result->running_ns));
	if (result->disturbed)
		json_object_set_new(object, "disturbed", json_true());
	if (result->partial)
		json_object_set_new(object, "partial", json_true());
	print_json_line(file, object);
}

void stat_print_line(FILE *file, const struct stat_request *request, const struct stat_line *line)
{
	if (request->json)
		print_object(file, request, line);
	else if (request->separator)
		print_columns(file, request, line);
	else
		print_text_line(file, request, line);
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
