// SPDX-License-Identifier: GPL-2.0
/* rawpmu trace: the branches that led to each syscall. */
#include "common/claim-note.h"
#include "common/command.h"
#include "common/message.h"
#include "trace/trace-options.h"

enum { OPTION_JSON = OPTION_OWN };

static const struct option_spec options[] = {
	TRACE_OPTIONS,
	NO_SYMBOLS_OPTION,
	{ OPTION_JSON, "json", NULL, "write one JSON object a line" },
	{ 'o', "output", "FILE", "write to FILE instead of standard error" },
	{}
};

static int run_trace(int argc, char **argv)
{
	struct trace_request request = { .source = &module_source };
	bool json = false;
	int key;

	while ((key = next_option(&trace_command, argc, argv)) != -1) {
		if (key == OPTION_JSON)
			json = true;
		else if (key == OPTION_NO_SYMBOLS)
			request.no_symbols = true;
		else
			take_trace_option(&request, key);
	}
	take_trace_target(&request, argv + optind);
	if (request.no_symbols && request.symbol_flags)
		usage_error("--lines does not go with --no-symbols");
	request.printer = choose_printer(json, request.config.flags);
	if (json && !request.output)
		skip_claim_note();
	return run_tracer(&request);
}

const struct command trace_command = {
	.name = "trace",
	.synopsis = "[OPTION...] (-p PID | -- CMD...)",
	.summary = "Show each syscall with the branches that led to it",
	.options = options,
	.notes = "Filters: any, any_call, any_ret, call, ind_call, jump, ind_jmp, cond, call_stack,\n"
		 "and u or k for user or kernel mode.\n"
		 "Branches are listed newest first; '>' marks those new since the thread's last record.\n"
		 "Exits with CMD's status, or 125 for its own failure.",
	.runs_cmd = true,
	.run = run_trace,
};
