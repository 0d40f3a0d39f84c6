// SPDX-License-Identifier: GPL-2.0
/* rawpmu snapshot: a traced thread's history now. */
#include <errno.h>
#include <limits.h>

#include "command.h"
#include "message.h"
#include "printer.h"

enum { OPTION_JSON = OPTION_LONG_ONLY };

static int run_snapshot(int argc, char **argv)
{
	const struct printer *printer = &text_printer;
	struct rawpmu_snapshot snapshot;
	struct rawpmu *pmu;
	pid_t tid;

	while (next_option(&snapshot_command, argc, argv) == OPTION_JSON)
		printer = &json_printer;
	if (argc - optind != 1)
		usage_error("give one thread id");
	tid = (pid_t)parse_number("TID", argv[optind], 1, INT_MAX);

	pmu = rawpmu_open();
	if (!pmu)
		die("%s", rawpmu_error());
	if (rawpmu_snapshot(pmu, tid, &snapshot)) {
		if (errno == ENODATA)
			die("thread %d has no history, as it is not traced: start 'rawpmu trace -p %d' first",
			    tid, tid);
		die("cannot take a snapshot of thread %d: %s", tid, rawpmu_error());
	}
	rawpmu_close(pmu);
	printer->print(stdout, &snapshot.record);
	return 0;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.synopsis = "[--json] TID",
	.summary = "Show a traced thread's latest branches",
	.options = (const struct option_spec[]){
		{ OPTION_JSON, "json", NULL, "write a JSON object" },
		{}
	},
	.notes = "The thread may be running, asleep or stopped, but the module must be tracing it.",
	.run = run_snapshot,
};
