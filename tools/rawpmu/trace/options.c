// SPDX-License-Identifier: GPL-2.0
/* Parses the options of trace and record. */
#include "common/message.h"
#include "print/record-counts.h"
#include "rawpmu-filter.h"
#include "rawpmu-source.h"
#include "rawpmu-syscalls.h"
#include "trace/options.h"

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
	case 'a':
		request->target.all = true;
		config->flags |= RAWPMU_TRACE_DROP;
		break;
	case 'G':
		if (request->target.cgroup)
			usage_error("-G takes one cgroup: give one that the others are below");
		if (!*optarg)
			usage_error("-G needs a cgroup's path, not an empty one");
		request->target.cgroup = optarg;
		break;
	case 'p':
		id_list_add(&request->target.pids, "-p", optarg);
		break;
	case 'e':
		if (rawpmu_choose_syscall_list(config, optarg))
			usage_error("-e: %s", rawpmu_error());
		break;
	case 'j':
		if (rawpmu_filter_parse(&config->filter, optarg))
			usage_error("-j: %s", rawpmu_error());
		break;
	case OPTION_COUNT:
		record_counts_choose(optarg);
		break;
	case OPTION_DEPTH:
		config->depth = parse_number("--depth", optarg, 0, RAWPMU_MAX_DEPTH);
		config->flags &= ~RAWPMU_TRACE_NO_BRANCHES;
		if (!config->depth)
			config->flags |= RAWPMU_TRACE_NO_BRANCHES;
		break;
	case OPTION_DROP:
		config->flags |= RAWPMU_TRACE_DROP;
		break;
	case OPTION_EXCLUSIVE:
		config->flags |= RAWPMU_TRACE_EXCLUSIVE;
		break;
	case OPTION_LINES:
		request->source_flags |= RAWPMU_SOURCE_LINES;
		break;
	case OPTION_NO_ARGS:
		request->no_args = true;
		break;
	case OPTION_NO_EXIT:
		config->flags |= RAWPMU_TRACE_NO_EXIT;
		break;
	case OPTION_RING_SIZE:
		config->ring_size = parse_ring_size(optarg);
		break;
	case OPTION_STEP:
		request->step = true;
		break;
	case OPTION_TIMING:
		config->flags |= RAWPMU_TRACE_TIMING;
		break;
	case OPTION_TREE:
		request->target.tree = true;
		break;
	default:
		if (!take_run_option(&request->run, key))
			take_event_option(key);
	}
}

void take_trace_target(struct trace_request *request, char **operands)
{
	const char *option = target_option(&request->target);

	request->config.flags |= RAWPMU_TRACE_IDENTITY | (request->no_args ? 0 : RAWPMU_TRACE_ARGS);
	request->argv = operands;
	if (!option && !request->argv[0])
		usage_error("nothing to trace: give -p PID, -G CGROUP, -a or -- CMD");
	if (option && request->argv[0])
		usage_error("give %s or a command, not both", option);
	if (option && request->run.user)
		usage_error("--user goes with a command, not with %s", option);
	if (request->config.flags & RAWPMU_TRACE_NO_BRANCHES &&
	    (request->config.filter || request->config.flags & (RAWPMU_TRACE_TIMING | RAWPMU_TRACE_EXCLUSIVE)))
		usage_error("--depth 0 records no branches, so it does not go with -j, --timing or --exclusive");
	/* Counts are of use even on a CPU that records no branches. */
	if (record_counts_chosen() && !(request->config.flags & RAWPMU_TRACE_NO_BRANCHES))
		request->config.flags |= RAWPMU_TRACE_SAY_WHY;
	target_check(&request->target, request->step);
}
