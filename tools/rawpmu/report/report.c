// SPDX-License-Identifier: GPL-2.0
/* rawpmu report: what trace would have shown, from a file. */
#include <string.h>
#include <unistd.h>

#include "common/command.h"
#include "common/message.h"
#include "common/output.h"
#include "common/run-options.h"
#include "report/replay.h"
#include "report/summary.h"

enum { OPTION_DEPTH = OPTION_LONG_ONLY, OPTION_JSON, OPTION_SUMMARY };

static struct {
	const char *output;
	unsigned int depth;
	bool json;
	bool summary;
	bool lines;
	bool no_symbols;
	const struct printer *printer;
	FILE *file;
} report;

static void take_options(int argc, char **argv)
{
	int key;

	while ((key = next_option(&report_command, argc, argv)) != -1) {
		report.json |= key == OPTION_JSON;
		report.summary |= key == OPTION_SUMMARY;
		report.lines |= key == OPTION_LINES;
		report.no_symbols |= key == OPTION_NO_SYMBOLS;
		if (key == 'o')
			report.output = optarg;
		else if (key == OPTION_DEPTH)
			report.depth = parse_number("--depth", optarg, 1, RAWPMU_MAX_DEPTH);
		else
			take_replay_option(key);
	}
	if (report.depth && !report.summary)
		usage_error("--depth goes with --summary");
	if (report.no_symbols && (report.summary || report.lines))
		usage_error("--%s does not go with --no-symbols", report.lines ? "lines" : "summary");
}

static bool print_record(const struct rawpmu_record *record, const struct rawpmu_places *places,
			 bool is_chosen)
{
	if (is_chosen)
		report.printer->print(report.file, record, report.no_symbols ? NULL : places);
	return output_end_record();
}

static int run_report(int argc, char **argv)
{
	const struct rawpmu_file_info *info;
	bool written;

	memset(&report, 0, sizeof(report));
	take_options(argc, argv);
	info = replay_open(argc, argv, report.output);
	if (report.summary)
		report.printer = summary_printer(report.json, report.depth ?: RAWPMU_MAX_DEPTH);
	else
		report.printer = choose_printer(report.json, info->flags);
	report.file = output_open(report.output, STDOUT_FILENO);
	output_begin();
	written = replay_run(print_record);
	if (report.printer->idle)
		report.printer->idle(report.file);
	if (report.printer->end)
		report.printer->end(report.file, written);
	written = output_close();
	return replay_close() && written ? 0 : STATUS_FAILURE;
}

const struct command report_command = {
	.name = "report",
	.synopsis = "[OPTION...] FILE",
	.summary = "Show a recorded trace",
	.options = (const struct option_spec[]){
		REPLAY_OPTIONS,
		NO_SYMBOLS_OPTION,
		{ OPTION_SUMMARY, "summary", NULL, "count the distinct paths to each syscall" },
		{ OPTION_DEPTH, "depth", "N", "a path is the newest N branches" },
		JSON_OPTION(OPTION_JSON),
		OUTPUT_OR_STDOUT_OPTION,
		{}
	},
	.notes = "Needs no module. FILE is from 'rawpmu record', or - for standard input.\n"
		 "A file that was cut short gives every whole record, and the status 1.",
	.run = run_report,
};
