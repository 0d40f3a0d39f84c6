// SPDX-License-Identifier: GPL-2.0
/* rawpmu export: a trace file in another tool's format. */
#include <string.h>

#include "array-size.h"
#include "common/command.h"
#include "common/message.h"
#include "common/run-options.h"
#include "report/export.h"
#include "report/replay.h"

enum { OPTION_TO = OPTION_LONG_ONLY, OPTION_ARGS, OPTION_DEPTH, OPTION_WEIGHT };

#define FORMATS	"perf, ctf, dot, perfetto or folded"

static const struct exporter *find_exporter(const char *name)
{
	static const struct exporter *const all[] = {
		&perf_exporter, &ctf_exporter, &dot_exporter, &perfetto_exporter, &folded_exporter,
	};

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		if (!strcmp(name, all[i]->name))
			return all[i];
	}
	usage_error("--to must be " FORMATS ", not '%s'", name);
}

static bool weighs_by_time(const char *weight)
{
	if (strcmp(weight, "count") != 0 && strcmp(weight, "time") != 0)
		usage_error("--weight must be count or time, not '%s'", weight);
	return !strcmp(weight, "time");
}

static int run_export(int argc, char **argv)
{
	const char *output = NULL, *for_folded = NULL, *for_perfetto = NULL;
	struct export_options options = { .depth = RAWPMU_MAX_DEPTH };
	const struct exporter *exporter = NULL;
	bool written;
	int key;

	while ((key = next_option(&export_command, argc, argv)) != -1) {
		switch (key) {
		case OPTION_TO:
			exporter = find_exporter(optarg);
			break;
		case 'o':
			output = optarg;
			break;
		case OPTION_ARGS:
			options.has_arguments = true;
			for_folded = "--args";
			break;
		case OPTION_DEPTH:
			options.depth = parse_number("--depth", optarg, 0, RAWPMU_MAX_DEPTH);
			for_perfetto = "--depth";
			break;
		case OPTION_WEIGHT:
			options.by_time = weighs_by_time(optarg);
			for_folded = "--weight";
			break;
		default:
			take_replay_option(key);
		}
	}
	if (!exporter)
		usage_error("no format: give --to " FORMATS);
	if (for_folded && exporter != &folded_exporter)
		usage_error("%s goes only with --to folded", for_folded);
	if (for_perfetto && exporter != &perfetto_exporter)
		usage_error("%s goes only with --to perfetto", for_perfetto);
	if (!output)
		usage_error("nowhere to export to: give -o OUT");

	exporter->open(output, replay_open(argc, argv, output), &options);
	written = replay_run(exporter->add);
	written &= exporter->close();
	return replay_close() && written ? 0 : STATUS_FAILURE;
}

const struct command export_command = {
	.name = "export",
	.synopsis = "--to perf|ctf|dot|perfetto|folded [OPTION...] -o OUT FILE",
	.summary = "Convert a recorded trace for perf, Perfetto, flame graphs and others",
	.options = (const struct option_spec[]){
		{ OPTION_TO, "to", "FORMAT", FORMATS },
		OUTPUT_OPTION("OUT", "the file to write; for ctf, a directory"),
		REPLAY_OPTIONS,
		{ OPTION_DEPTH, "depth", "N", "for perfetto: only the newest N branches" },
		{ OPTION_WEIGHT, "weight", "WHAT", "for folded: count (the default) or time" },
		{ OPTION_ARGS, "args", NULL, "for folded: add paths and addresses as a frame" },
		{}
	},
	.run = run_export,
};
