// SPDX-License-Identifier: GPL-2.0
/* rawpmu stat: counts for a command, a process or some CPUs. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/command.h"
#include "common/cpus.h"
#include "common/left-enabled.h"
#include "common/message.h"
#include "count/stat.h"
#include "events/event-options.h"

#define DEFAULT_EVENTS	"cycles,instructions,branches,branch-misses"
#define MAX_RUNS	1000000

enum { OPTION_JSON = OPTION_LONG_ONLY, OPTION_PASSES, OPTION_RESET, OPTION_UNCHECKED };

static const struct option_spec options[] = {
	{ 'e', "event", "LIST", "what to count (default: " DEFAULT_EVENTS ")" },
	{ 'a', "all-cpus", NULL, "count all that runs, on every CPU" },
	{ 'C', "cpu", "CPUS", "the same on some CPUs, such as 0,2-3" },
	{ 'A', "no-aggr", NULL, "with -a or -C, a line for each CPU" },
	PID_OPTION("count a running process and its new children"),
	{ 'I', "interval-print", "MS", "report every MS milliseconds" },
	{ 'r', "repeat", "N", "run CMD N times, and report the mean" },
	{ OPTION_PASSES, "passes", NULL, "rerun CMD for the events that do not fit" },
	JSON_OPTION(OPTION_JSON),
	{ 'x', "field-separator", "SEP", "write perf's columns, with SEP between them" },
	OUTPUT_OR_STDERR_OPTION,
	USER_OPTION,
	{ OPTION_UNCHECKED, "unchecked", NULL, "skip the valid masks and placement tables" },
	{ OPTION_RESET, "reset", NULL, "first clear counters that another program left enabled" },
	EVENTS_FILE_OPTION,
	{}
};

static void take_option(struct stat_request *request, int key)
{
	switch (key) {
	case 'a':
		request->scope.flags |= RAWPMU_COUNT_PER_CPU;
		break;
	case 'A':
		request->each_cpu = true;
		break;
	case 'C':
		if (request->cpu_list)
			usage_error("-C takes one list, such as 0,2-3");
		request->scope.flags |= RAWPMU_COUNT_PER_CPU;
		request->cpu_list = optarg;
		break;
	case 'I':
		request->interval_ms = parse_number("-I", optarg, 1, INT_MAX);
		break;
	case 'r':
		request->runs = parse_number("-r", optarg, 1, MAX_RUNS);
		break;
	case 'x':
		request->separator = strcmp(optarg, "\\t") ? optarg : "\t";
		break;
	case OPTION_JSON:
		request->json = true;
		break;
	case OPTION_PASSES:
		request->passes = true;
		break;
	case OPTION_RESET:
		request->reset = true;
		break;
	case OPTION_UNCHECKED:
		request->scope.flags |= RAWPMU_COUNT_UNCHECKED;
		break;
	default:
		if (!take_run_option(&request->run, key))
			take_event_option(key);
	}
}

static void check_choices(const struct stat_request *request)
{
	bool per_cpu = request->scope.flags & RAWPMU_COUNT_PER_CPU;
	bool reruns = request->passes || request->runs > 1;

	if (!request->argv[0] && !request->run.pid && !per_cpu)
		usage_error("nothing to count: give -a, -C CPUS, -p PID or -- CMD");
	if (request->run.pid && per_cpu)
		usage_error("give -p PID or CPUs, not both");
	if (request->each_cpu && !per_cpu)
		usage_error("-A goes with -a or -C");
	if (!request->argv[0] && (reruns || request->run.user))
		usage_error("-r, --passes and --user go with a command");
	if (reruns && request->interval_ms)
		usage_error("-I does not go with -r or --passes");
	if (request->json && request->separator)
		usage_error("give --json or -x, not both");
	if (request->separator && !*request->separator)
		usage_error("the separator of -x is empty");
}

static void choose_cpus(struct count_scope *scope, const char *text)
{
	struct cpus cpus = parse_cpus("-C", text);
	size_t room = cpus.ids[cpus.count - 1] + 1;

	scope->cpus = allocated(CPU_ALLOC(room));
	scope->cpus_size = CPU_ALLOC_SIZE(room);
	CPU_ZERO_S(scope->cpus_size, scope->cpus);
	for (size_t i = 0; i < cpus.count; i++)
		CPU_SET_S(cpus.ids[i], scope->cpus_size, scope->cpus);
	free(cpus.ids);
}

static void reset_counters(bool quietly)
{
	struct rawpmu *pmu = open_for_counting();
	struct rawpmu_count_reset found;
	char *which;

	if (rawpmu_count_reset(pmu, 0, &found))
		die("%s", rawpmu_error());
	rawpmu_close(pmu);
	if (quietly)
		return;
	if (!found.counters) {
		note("no counter was left enabled");
		return;
	}
	which = describe_left_enabled(&found);
	note("cleared %s", which);
	free(which);
}

static int run_stat(int argc, char **argv)
{
	const char **lists = allocated(calloc(argc + 1, sizeof(*lists)));
	struct stat_request request = { .runs = 1 };
	size_t nr_lists = 0, nr_options = 0;
	int key, status;

	while ((key = next_option(&stat_command, argc, argv)) != -1) {
		nr_options++;
		if (key == 'e')
			lists[nr_lists++] = optarg;
		else
			take_option(&request, key);
	}
	request.argv = argv + optind;
	if (request.reset && nr_options == 1 && !request.argv[0]) {
		free(lists);
		reset_counters(false);
		return 0;
	}
	check_choices(&request);
	if (request.cpu_list)
		choose_cpus(&request.scope, request.cpu_list);

	/* Only now, since --events-file may follow -e. */
	if (!nr_lists)
		lists[nr_lists++] = DEFAULT_EVENTS;
	for (size_t i = 0; i < nr_lists; i++)
		parse_events(lists[i], &request.events, &request.nr_events);
	free(lists);

	/* Only now, so that a wrong command line changes nothing. */
	if (request.reset)
		reset_counters(!stderr_is_for_people(&request));
	status = run_counters(&request);
	free(request.events);
	CPU_FREE(request.scope.cpus);
	return status;
}

const struct command stat_command = {
	.name = "stat",
	.synopsis = "[-e EVENT,...] [OPTION...] [-a | -C CPUS | -p PID] [-- CMD...]",
	.summary = "Count events for a command, a process or some CPUs",
	.options = options,
	.notes = "An event is a name from 'rawpmu events', rNNNN, or cpu/event=N,umask=N,offcore_rsp=N/,\n"
		 "with :u or :k for one mode only. Nothing is multiplexed or scaled.\n"
		 "Events in braces, as in {branches,branch-misses}, count in the same pass.\n"
		 "With -a, -C or -p, counting lasts as long as CMD, or else until Ctrl-C.\n"
		 "Exits with CMD's status, or 125 for its own failure.",
	.runs_cmd = true,
	.run = run_stat,
};
