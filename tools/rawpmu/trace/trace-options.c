// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <unistd.h>

#include "common/message.h"
#include "print/record-counts.h"
#include "rawpmu-syscalls.h"
#include "trace/trace-options.h"

static uint32_t parse_ring_size(const char *text)
{
	uint32_t size = parse_size("--ring-size", text, RAWPMU_MIN_RING_SIZE, RAWPMU_MAX_RING_SIZE);

	if (size & (size - 1))
		usage_error("--ring-size must be a power of two, not '%s'", text);
	return size;
}

void take_trace_option(struct trace_request *request, int key)
{
	struct rawpmu_trace_config *config = &request->config;

	switch (key) {
	case 'e':
		if (rawpmu_choose_syscall_list(config, optarg))
			usage_error("-e: %s", rawpmu_error());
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
	case OPTION_LINES:
		request->symbol_flags |= RAWPMU_SYMBOLS_LINES;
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

void take_trace_target(struct trace_request *request, char **operands)
{
	request->argv = operands;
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
