// SPDX-License-Identifier: GPL-2.0
/* rawpmu snapshot: a traced thread's history now. */
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "common/command.h"
#include "common/message.h"
#include "print/colour.h"
#include "print/printer.h"
#include "print/view.h"
#include "rawpmu-source.h"

enum { OPTION_JSON = OPTION_LONG_ONLY };

/* The history is worth having even if the mappings cannot be read. */
static const struct rawpmu_places *find_places(struct rawpmu_symbols *symbols,
					       const struct rawpmu_record *record)
{
	if (rawpmu_symbols_load(symbols, (pid_t)record->pid, (pid_t)record->tid))
		note("no names: %s", rawpmu_error());
	return allocated((void *)rawpmu_symbols_follow(symbols, NULL, record));
}

static int run_snapshot(int argc, char **argv)
{
	const struct printer *printer = &text_printer;
	struct rawpmu_snapshot snapshot;
	struct rawpmu_symbols *symbols;
	unsigned int symbol_flags = 0;
	bool no_symbols = false;
	pid_t tid;
	int key;

	while ((key = next_option(&snapshot_command, argc, argv)) != -1) {
		if (key == OPTION_JSON)
			printer = &json_printer;
		else if (key == OPTION_COLOR)
			choose_colour(optarg);
		else if (key == OPTION_LINES)
			symbol_flags |= RAWPMU_SYMBOLS_LINES;
		else
			no_symbols = true;
	}
	if (no_symbols && symbol_flags)
		usage_error("--lines does not go with --no-symbols");
	if (argc - optind != 1)
		usage_error("give one thread id");
	tid = (pid_t)parse_number("TID", argv[optind], 1, INT_MAX);

	if (rawpmu_snapshot_once(tid, &snapshot)) {
		if (errno == ENODATA)
			die("thread %d has no history, as it is not traced: start 'rawpmu trace -p %d' first",
			    tid, tid);
		die("%s", rawpmu_error());
	}
	symbols = allocated(rawpmu_symbols_open(NULL, symbol_flags));
	start_colour(isatty(STDOUT_FILENO));
	printer->print(stdout, &snapshot.record,
		       no_symbols ? NULL : find_places(symbols, &snapshot.record));
	rawpmu_symbols_close(symbols);
	return 0;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.synopsis = "[OPTION...] TID",
	.summary = "Show a traced thread's latest branches",
	.options = (const struct option_spec[]){
		{ OPTION_JSON, "json", NULL, "write a JSON object" },
		LINES_OPTION,
		NO_SYMBOLS_OPTION,
		COLOR_OPTION,
		{}
	},
	.notes = "The thread may be running, asleep or stopped, but the module must be tracing it.",
	.run = run_snapshot,
};
