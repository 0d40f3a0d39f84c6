// SPDX-License-Identifier: GPL-2.0
/* rawpmu record: a trace, kept in a file for report and export. */
#include <string.h>
#include <unistd.h>

#include "common/command.h"
#include "common/message.h"
#include "print/read-loop.h"
#include "print/record-counts.h"
#include "print/view.h"
#include "rawpmu-file.h"
#include "trace/options.h"

/* A reader that never catches up is never idle, so it also flushes by the records' own time. */
#define FLUSH_EVERY_NS	100000000

static struct rawpmu_file_writer *writer;
static struct rawpmu_file_info info;
static uint64_t flush_at_ns;

static void begin_file(FILE *file, const struct rawpmu_file_info *source_info)
{
	info = *source_info;
	for (; record_counts_name(info.nr_counts); info.nr_counts++)
		info.count_names[info.nr_counts] = record_counts_name(info.nr_counts);
	writer = allocated(rawpmu_file_create(file, &info));
}

/* The file holds each event's value, so that a report needs no event tables. */
static const struct rawpmu_record *with_values(const struct rawpmu_record *record)
{
	static union record_copy copy;
	/* An event takes one count or more, so the record does not grow. */
	char *end = mempcpy(&copy, record, record->size - record->nr_counts * sizeof(int64_t));

	for (uint32_t i = 0; i < info.nr_counts; i++) {
		int64_t value = record_counts_value(record, i);

		end = mempcpy(end, &value, sizeof(value));
	}
	copy.record.nr_counts = info.nr_counts;
	copy.record.size = end - (char *)&copy;
	return &copy.record;
}

/* The tracer reports a failure of the stream itself. */
static void check(FILE *file, int result)
{
	if (result && !ferror(file))
		die("%s", rawpmu_error());
}

static void flush_file(FILE *file)
{
	check(file, rawpmu_file_flush(writer));
}

static void write_record(FILE *file, const struct rawpmu_record *record,
			 const struct rawpmu_places *places)
{
	uint64_t history_id = read_history_id(record);

	if (record->nr_counts && !record_counts_are_values(record))
		record = with_values(record);
	check(file, rawpmu_file_append(writer, record, places, history_id));
	if (record->time_ns >= flush_at_ns) {
		flush_at_ns = record->time_ns + FLUSH_EVERY_NS;
		flush_file(file);
	}
}

static void end_file(FILE *file, bool is_whole)
{
	rawpmu_file_finish(writer, is_whole);
}

static const struct printer file_printer = {
	.begin = begin_file,
	.print = write_record,
	.flush = flush_file,
	.end = end_file,
};

static int run_record(int argc, char **argv)
{
	struct trace_request request = { .printer = &file_printer };
	int key;

	while ((key = next_option(&record_command, argc, argv)) != -1) {
		if (key != OPTION_FRESH && key != OPTION_TIME)
			take_trace_option(&request, key);
	}
	take_trace_target(&request, argv + optind);
	if (!request.run.output)
		usage_error("nowhere to record to: give -o FILE");
	if (!strcmp(request.run.output, "-") && isatty(STDOUT_FILENO))
		usage_error("a trace file is binary, and standard output is a terminal");
	return run_tracer(&request);
}

const struct command record_command = {
	.name = "record",
	.synopsis = "[OPTION...] -o FILE (-p PID[,PID...] [--tree] | -G CGROUP | -a | -- CMD...)",
	.summary = "Keep a trace in a file, for report and export",
	.options = (const struct option_spec[]){
		TRACE_OPTIONS,
		{ OPTION_FRESH, "fresh", NULL, "no effect: give it to report" },
		{ OPTION_TIME, "time", NULL, "no effect: the file always has times" },
		OUTPUT_OPTION("FILE", "the trace file, which only its owner can read"),
		{}
	},
	.notes = "The choices are those of 'rawpmu trace'.\n"
		 "Exits with CMD's status, or 125 for its own failure.",
	.runs_cmd = true,
	.run = run_record,
};
