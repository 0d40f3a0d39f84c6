// SPDX-License-Identifier: GPL-2.0
/* rawpmu record: a trace, kept in a file for report and export. */
#include <string.h>
#include <unistd.h>

#include "clocks.h"
#include "common/command.h"
#include "common/message.h"
#include "print/record-counts.h"
#include "rawpmu-file.h"
#include "trace/trace-options.h"

static struct rawpmu_file_writer *writer;
static struct rawpmu_file_info info;

static void begin_file(FILE *file, const struct rawpmu_trace_config *config)
{
	info.flags = config->flags;
	info.filter = config->filter;
	info.depth = config->depth;
	info.epoch_ns = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC);
	for (; record_counts_name(info.nr_counts); info.nr_counts++)
		info.count_names[info.nr_counts] = record_counts_name(info.nr_counts);
	writer = allocated(rawpmu_file_create(file, &info));
}

/* The file holds each event's value, so that a report needs no event tables. */
static const struct rawpmu_record *with_values(const struct rawpmu_record *record)
{
	static struct {
		struct rawpmu_snapshot history;
		int64_t room_for_values[RAWPMU_MAX_COUNTS];
	} copy;
	size_t size = record->size - record->nr_counts * sizeof(int64_t);
	char *end = mempcpy(&copy, record, size < sizeof(copy.history) ? size : sizeof(copy.history));

	for (uint32_t i = 0; i < info.nr_counts; i++) {
		int64_t value = record_counts_value(record, i);

		end = mempcpy(end, &value, sizeof(value));
	}
	copy.history.record.nr_counts = info.nr_counts;
	copy.history.record.size = end - (char *)&copy;
	return &copy.history.record;
}

/* The tracer reports a failure of the stream itself. */
static void write_record(FILE *file, const struct rawpmu_record *record,
			 const struct rawpmu_places *places)
{
	if (rawpmu_file_write(writer, record->nr_counts ? with_values(record) : record, places) &&
	    !ferror(file))
		die("%s", rawpmu_error());
}

static void end_file(FILE *file, bool is_whole)
{
	rawpmu_file_finish(writer, is_whole);
}

static const struct printer file_printer = {
	.begin = begin_file,
	.print = write_record,
	.end = end_file,
};

static int run_record(int argc, char **argv)
{
	struct trace_request request = { .source = &module_source, .printer = &file_printer };
	int key;

	while ((key = next_option(&record_command, argc, argv)) != -1)
		take_trace_option(&request, key);
	take_trace_target(&request, argv + optind);
	if (!request.output)
		usage_error("nowhere to record to: give -o FILE");
	if (!strcmp(request.output, "-") && isatty(STDOUT_FILENO))
		usage_error("a trace file is binary, and standard output is a terminal");
	return run_tracer(&request);
}

const struct command record_command = {
	.name = "record",
	.synopsis = "[OPTION...] -o FILE (-p PID | -- CMD...)",
	.summary = "Keep a trace in a file, for report and export",
	.options = (const struct option_spec[]){
		TRACE_OPTIONS,
		{ 'o', "output", "FILE", "the trace file, which only its owner can read" },
		{}
	},
	.notes = "The choices are those of 'rawpmu trace'.\n"
		 "Exits with CMD's status, or 125 for its own failure.",
	.runs_cmd = true,
	.run = run_record,
};
