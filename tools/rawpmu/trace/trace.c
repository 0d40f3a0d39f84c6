// SPDX-License-Identifier: GPL-2.0
/* rawpmu trace: the branches that led to each syscall. */
#include <sys/param.h>

#include "common/claim-note.h"
#include "common/command.h"
#include "common/message.h"
#include "print/view.h"
#include "rawpmu-source.h"
#include "trace/options.h"

enum { OPTION_JSON = OPTION_OWN };

static const struct option_spec options[] = {
	TRACE_OPTIONS,
	VIEW_OPTIONS,
	{ 't', "timestamps", NULL, "add the time; -tt with microseconds, -ttt since 1970" },
	{ 'f', "follow-forks", NULL, "no effect: children are always followed" },
	NO_SYMBOLS_OPTION,
	JSON_OPTION(OPTION_JSON),
	OUTPUT_OR_STDERR_OPTION,
	{}
};

/* A table of totals shows nothing else, so it needs no branch recorder either. */
static void ask_only_for_calls(struct trace_request *request)
{
	request->config.flags &= ~(RAWPMU_TRACE_ARGS | RAWPMU_TRACE_IDENTITY | RAWPMU_TRACE_TIMING);
	request->config.flags |= RAWPMU_TRACE_NO_BRANCHES;
	request->config.filter = 0;
	request->config.depth = 0;
	request->source_flags = RAWPMU_SOURCE_NO_PLACES;
}

static int run_trace(int argc, char **argv)
{
	struct trace_request request = {};
	bool json = false;
	int key;

	while ((key = next_option(&trace_command, argc, argv)) != -1) {
		if (key == OPTION_JSON)
			json = true;
		else if (key == OPTION_NO_SYMBOLS)
			request.source_flags |= RAWPMU_SOURCE_NO_PLACES;
		else if (key == 't')
			view.time_style = MIN(view.time_style + 1, TIME_SINCE_EPOCH);
		else if (key != 'f' && !take_view_option(key))
			take_trace_option(&request, key);
	}
	take_trace_target(&request, argv + optind);
	if (request.source_flags == (RAWPMU_SOURCE_NO_PLACES | RAWPMU_SOURCE_LINES))
		usage_error("--lines does not go with --no-symbols");
	/* A command's own name and user are no news. */
	view.tells_identities |= !request.argv[0];
	if (view.totals)
		ask_only_for_calls(&request);
	request.printer = choose_printer(json, view.totals, request.config.flags);
	if (json && !request.run.output)
		skip_claim_note();
	return run_tracer(&request);
}

const struct command trace_command = {
	.name = "trace",
	.synopsis = "[OPTION...] (-p PID[,PID...] [--tree] | -G CGROUP | -a | -- CMD...)",
	.summary = "Show each syscall with the branches that led to it",
	.options = options,
	.notes = "Classes for -e: %file, %desc, %network, %process, %signal, %memory, %ipc.\n"
		 "Filters: any, any_call, any_ret, call, ind_call, jump, ind_jmp, cond, call_stack,\n"
		 "and u or k for user or kernel mode.\n"
		 "Branches are listed newest first; '>' marks those new since the thread's last record.\n"
		 "Exits with CMD's status, or 125 for its own failure.",
	.runs_cmd = true,
	.run = run_trace,
};
