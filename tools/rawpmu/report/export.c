// SPDX-License-Identifier: GPL-2.0
/* rawpmu export: a trace file in another tool's format. */
#include <string.h>

#include "array-size.h"
#include "common/command.h"
#include "common/message.h"
#include "common/run-options.h"
#include "report/export.h"
#include "report/replay.h"

enum { OPTION_TO = OPTION_LONG_ONLY };

static const struct exporter *find_exporter(const char *name)
{
	static const struct exporter *const all[] = { &perf_exporter, &ctf_exporter, &dot_exporter };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		if (!strcmp(name, all[i]->name))
			return all[i];
	}
	usage_error("--to must be perf, ctf or dot, not '%s'", name);
}

static int run_export(int argc, char **argv)
{
	const struct exporter *exporter = NULL;
	const char *output = NULL;
	bool written;
	int key;

	while ((key = next_option(&export_command, argc, argv)) != -1) {
		if (key == OPTION_TO)
			exporter = find_exporter(optarg);
		else if (key == 'o')
			output = optarg;
		else
			take_replay_option(key);
	}
	if (!exporter)
		usage_error("no format: give --to perf, ctf or dot");
	if (!output)
		usage_error("nowhere to export to: give -o OUT");

	exporter->open(output, replay_open(argc, argv, output));
	written = replay_run(exporter->add);
	written &= exporter->close();
	return replay_close() && written ? 0 : STATUS_FAILURE;
}

const struct command export_command = {
	.name = "export",
	.synopsis = "--to perf|ctf|dot [OPTION...] -o OUT FILE",
	.summary = "Convert a recorded trace for perf, Trace Compass or Graphviz",
	.options = (const struct option_spec[]){
		{ OPTION_TO, "to", "FORMAT", "perf, ctf or dot" },
		OUTPUT_OPTION("OUT", "the file to write; for ctf, a directory"),
		REPLAY_OPTIONS,
		{}
	},
	.run = run_export,
};
