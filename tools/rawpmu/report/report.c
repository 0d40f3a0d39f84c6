// SPDX-License-Identifier: GPL-2.0
/* rawpmu report: what trace would have shown, from a file. */
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/command.h"
#include "common/message.h"
#include "common/output.h"
#include "common/run-options.h"
#include "print/view.h"
#include "report/departed.h"
#include "report/replay.h"
#include "report/summary.h"

enum { OPTION_DEPTH = OPTION_LONG_ONLY, OPTION_JSON, OPTION_PROFILE, OPTION_SUMMARY };

static struct {
	const char *output;
	const char *profile;
	bool json;
	bool summary;
	bool lines;
	bool no_symbols;
	const struct printer *printer;
	FILE *file;
	bool has_begun;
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
		else if (key == OPTION_PROFILE)
			report.profile = optarg;
		else if (key == OPTION_DEPTH)
			view.depth = parse_number("--depth", optarg, 0, RAWPMU_MAX_DEPTH);
		/* Here -t chooses threads, so getopt takes strace's -tt for -t with the value "t". */
		else if (key == 't' && (!strcmp(optarg, "t") || !strcmp(optarg, "tt")))
			view.time_style = TIME_SECONDS + strlen(optarg);
		else if (!take_view_option(key))
			take_replay_option(key);
	}
	if (report.summary && (view.totals || view.only_fresh))
		usage_error("%s does not go with --summary", view.totals ? "-c" : "--fresh");
	if (report.profile && (report.summary || view.totals))
		usage_error("%s does not go with --profile", view.totals ? "-c" : "--summary");
	if (report.no_symbols && (report.summary || report.lines))
		usage_error("--%s does not go with --no-symbols", report.lines ? "lines" : "summary");
}

static bool print_record(const struct rawpmu_record *record, const struct rawpmu_places *places,
			 bool is_chosen)
{
	/* As in trace, names and users are told unless this is a command, which starts with exec. */
	if (!report.has_begun && record->type != RAWPMU_RECORD_MAP) {
		view.tells_identities |= record->type != RAWPMU_RECORD_EXEC;
		report.has_begun = true;
	}
	if (report.profile)
		departed_take(report.file, record, places, is_chosen);
	else if (is_chosen)
		report.printer->print(report.file, record, report.no_symbols ? NULL : places);
	else
		view_skip(record);
	return output_end_record();
}

static int run_report(int argc, char **argv)
{
	const struct rawpmu_file_info *info;
	bool written, has_departures;

	memset(&report, 0, sizeof(report));
	take_options(argc, argv);
	info = replay_open(argc, argv, report.output);
	if (report.summary)
		report.printer = summary_printer(report.json, MIN(view.depth, RAWPMU_MAX_DEPTH));
	else
		report.printer = choose_printer(report.json, view.totals, info->flags);
	if (report.profile)
		departed_open(report.profile, info, report.json, report.no_symbols);
	report.file = output_open(report.output, STDOUT_FILENO);
	output_begin();
	if (report.printer->begin)
		report.printer->begin(report.file, info);
	written = replay_run(print_record);
	if (report.printer->idle)
		report.printer->idle(report.file);
	if (report.printer->end)
		report.printer->end(report.file, written);
	written = output_close();
	has_departures = report.profile && departed_close();
	return replay_close() && written && !has_departures ? 0 : STATUS_FAILURE;
}

const struct command report_command = {
	.name = "report",
	.synopsis = "[OPTION...] FILE",
	.summary = "Show a recorded trace",
	.options = (const struct option_spec[]){
		REPLAY_OPTIONS,
		{ OPTION_DEPTH, "depth", "N", "only the newest N branches; 0 for none" },
		VIEW_OPTIONS,
		NO_SYMBOLS_OPTION,
		{ OPTION_SUMMARY, "summary", NULL, "count the distinct paths to each syscall" },
		{ OPTION_PROFILE, "profile", "PROFILE", "only the calls that depart from it; status 1 if any" },
		JSON_OPTION(OPTION_JSON),
		OUTPUT_OR_STDOUT_OPTION,
		{}
	},
	.notes = "Needs no module. FILE is from 'rawpmu record', or - for standard input.\n"
		 "-tt adds the time of day, and -ttt the seconds since 1970.\n"
		 "A file that was cut short gives every whole record, and the status 1.",
	.run = run_report,
};
