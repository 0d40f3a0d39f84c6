// SPDX-License-Identifier: GPL-2.0
/* rawpmu trace: the branches that led to each syscall. */
#include <limits.h>
#include <unistd.h>

#include "claim-note.h"
#include "command.h"
#include "event-options.h"
#include "message.h"
#include "record-counts.h"
#include "syscalls.h"
#include "tracer.h"

enum {
	OPTION_COUNT = OPTION_LONG_ONLY,
	OPTION_DEPTH,
	OPTION_DROP,
	OPTION_EXCLUSIVE,
	OPTION_JSON,
	OPTION_NO_EXIT,
	OPTION_RING_SIZE,
	OPTION_STEP,
	OPTION_TIMING,
};

static const struct option_spec options[] = {
	{ 'e', "syscalls", "LIST", "only these syscalls, by name or number" },
	{ 'j', "filter", "LIST", "only these branches (default: any,u)" },
	{ OPTION_DEPTH, "depth", "N", "at most N branches in a history" },
	{ OPTION_TIMING, "timing", NULL, "add mispredictions and cycles" },
	{ OPTION_COUNT, "count", "EVENTS", "add the thread's counts since its last record" },
	{ OPTION_NO_EXIT, "no-exit", NULL, "leave out syscall exits, and so results" },
	{ OPTION_JSON, "json", NULL, "write one JSON object a line" },
	{ 'o', "output", "FILE", "write to FILE instead of standard error" },
	{ 'p', "pid", "PID", "attach to a running process; Ctrl-C detaches" },
	{ 'u', "user", "NAME", "run CMD as this user" },
	{ OPTION_STEP, "step", NULL, "single-step: slow, but needs no module or PMU" },
	{ OPTION_EXCLUSIVE, "exclusive", NULL, "keep perf from taking the recorder" },
	{ OPTION_DROP, "drop", NULL, "drop records rather than make threads wait" },
	{ OPTION_RING_SIZE, "ring-size", "BYTES", "a power of two from 4K to 64M (default: 1M)" },
	EVENTS_FILE_OPTION,
	{}
};

static uint32_t parse_ring_size(const char *text)
{
	uint32_t size = parse_size("--ring-size", text, RAWPMU_MIN_RING_SIZE, RAWPMU_MAX_RING_SIZE);

	if (size & (size - 1))
		usage_error("--ring-size must be a power of two, not '%s'", text);
	return size;
}

static void take_option(struct trace_request *request, int key)
{
	struct rawpmu_trace_config *config = &request->config;

	switch (key) {
	case 'e':
		choose_syscalls(config, optarg);
		break;
	case 'j':
		filter_parse(&request->filter, optarg);
		break;
	case 'o':
		request->output = optarg;
		break;
	case 'p':
		if (request->pid)
			usage_error("-p takes one process");
		request->pid = (pid_t)parse_number("-p", optarg, 1, INT_MAX);
		break;
	case 'u':
		request->user = optarg;
		break;
	case OPTION_COUNT:
		record_counts_choose(optarg);
		break;
	case OPTION_DEPTH:
		config->depth = parse_number("--depth", optarg, 1, RAWPMU_MAX_DEPTH);
		break;
	case OPTION_DROP:
		config->flags |= RAWPMU_TRACE_DROP;
		break;
	case OPTION_EXCLUSIVE:
		config->flags |= RAWPMU_TRACE_EXCLUSIVE;
		break;
	case OPTION_JSON:
		request->printer = &json_printer;
		break;
	case OPTION_NO_EXIT:
		config->flags |= RAWPMU_TRACE_NO_EXIT;
		break;
	case OPTION_RING_SIZE:
		config->ring_size = parse_ring_size(optarg);
		break;
	case OPTION_STEP:
		request->source = &step_source;
		break;
	case OPTION_TIMING:
		config->flags |= RAWPMU_TRACE_TIMING;
		break;
	default:
		take_event_option(key);
	}
}

static void check_target(const struct trace_request *request)
{
	if (!request->pid && !request->argv[0])
		usage_error("nothing to trace: give -p PID or -- CMD");
	if (request->pid && request->argv[0])
		usage_error("give -p PID or a command, not both");
	if (request->pid && request->user)
		usage_error("--user goes with a command, not with -p");
	/* Each record that we wrote would make another. */
	if (request->pid == getpid())
		die("cannot attach to process %d: that is this tracer", request->pid);
}

static int run_trace(int argc, char **argv)
{
	struct trace_request request = { .source = &module_source, .printer = &text_printer };
	int key;

	while ((key = next_option(&trace_command, argc, argv)) != -1)
		take_option(&request, key);
	request.argv = argv + optind;
	check_target(&request);
	if (request.printer == &text_printer && (request.config.flags & RAWPMU_TRACE_NO_EXIT))
		request.printer = &entry_text_printer;
	if (request.printer == &json_printer && !request.output)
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
