// SPDX-License-Identifier: GPL-2.0
/* rawpmu stat: counts for a command, processes, a cgroup or some CPUs. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/cgroup.h"
#include "common/command.h"
#include "common/cpus.h"
#include "common/left-enabled.h"
#include "common/message.h"
#include "events/event-options.h"
#include "family.h"
#include "stat/run.h"

#define DEFAULT_EVENTS	"cycles,instructions,branches,branch-misses"
#define MAX_RUNS	1000000

enum {
	OPTION_JSON = OPTION_LONG_ONLY, OPTION_TOPDOWN, OPTION_PASSES, OPTION_MULTIPLEX, OPTION_RESET,
	OPTION_UNCHECKED, OPTION_ALL_USER, OPTION_ALL_KERNEL,
};

static const struct option_spec options[] = {
	{ 'e', "event", "LIST", "what to count (default: " DEFAULT_EVENTS ")" },
	{ 'M', "metrics", "LIST", "metrics and groups from 'rawpmu events --metrics'" },
	{ OPTION_TOPDOWN, "topdown", NULL, "level 1 of the top-down analysis" },
	{ OPTION_ALL_USER, "all-user", NULL, "count in user mode, unless an event says otherwise" },
	{ OPTION_ALL_KERNEL, "all-kernel", NULL, "the same for kernel mode" },
	{ 'a', "all-cpus", NULL, "count all that runs, on every CPU" },
	{ 'C', "cpu", "CPUS", "the same on some CPUs, such as 0,2-3" },
	{ 'A', "no-aggr", NULL, "with -a, -C or -G, a line for each CPU" },
	{ 'p', "pid", "PID,...", "count running processes and their new children" },
	{ 't', "tid", "TID,...", "the same for single threads" },
	{ 'G', "cgroup", "CGROUP", "count what runs in a cgroup, or below it" },
	{ 'D', "delay", "MS", "start counting after MS milliseconds" },
	{ 'I', "interval-print", "MS", "report every MS milliseconds" },
	{ 'r', "repeat", "N", "run CMD N times, and report the mean" },
	{ OPTION_PASSES, "passes", NULL, "rerun CMD for the events that do not fit" },
	{ OPTION_MULTIPLEX, "multiplex", NULL, "let them take turns instead, and estimate" },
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
	case 'p':
		id_list_add(&request->pids, "-p", optarg);
		break;
	case 't':
		id_list_add(&request->tids, "-t", optarg);
		break;
	case 'G':
		if (request->cgroup)
			usage_error("-G takes one cgroup");
		request->scope.flags |= RAWPMU_COUNT_PER_CPU | RAWPMU_COUNT_CGROUP;
		request->cgroup = optarg;
		break;
	case 'D':
		request->delay_ms = parse_number("-D", optarg, 0, INT_MAX);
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
	case OPTION_MULTIPLEX:
		request->multiplex = true;
		break;
	case OPTION_ALL_USER:
		request->all_user = true;
		break;
	case OPTION_ALL_KERNEL:
		request->all_kernel = true;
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

	if (!request->argv[0] && counts_command(request))
		usage_error("nothing to count: give -a, -C CPUS, -G CGROUP, -p PID, -t TID or -- CMD");
	if (request->pids.count && request->tids.count)
		usage_error("give -p PID or -t TID, not both");
	if ((request->pids.count || request->tids.count) && per_cpu)
		usage_error("give -p or -t, or else CPUs or a cgroup, not both");
	if (request->each_cpu && !per_cpu)
		usage_error("-A goes with -a or -C, or with -G");
	if (request->passes && request->multiplex)
		usage_error("give --passes or --multiplex, not both");
	if (request->all_user && request->all_kernel)
		usage_error("give --all-user or --all-kernel, not both");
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

static void note_missing_branches(const struct rawpmu_core_info *core, void *is_missing)
{
	for (unsigned int i = 0; i < core->nr_events; i++)
		*(bool *)is_missing |= !strncmp(core->events[i].name, "branch", strlen("branch")) &&
				       !core->events[i].present;
}

/* Arm leaves it to each core whether it counts branches. */
static const char *default_events(void)
{
	bool is_missing = false;

	if (IS_ARM64)
		rawpmu_list_cores(note_missing_branches, &is_missing);
	return is_missing ? "cycles,instructions" : DEFAULT_EVENTS;
}

/* An -e or -M. They are parsed last, since --events-file may follow them. */
struct list {
	int key;
	const char *text;
};

static void parse_lists(struct stat_request *request, const struct list *lists)
{
	bool per_cpu = request->scope.flags & RAWPMU_COUNT_PER_CPU;
	bool whole_cores = per_cpu && !request->cpu_list && !request->cgroup;
	unsigned int flags = (per_cpu ? RAWPMU_METRIC_CPUS : 0) |
			     (whole_cores ? RAWPMU_METRIC_WHOLE_CORES : 0);

	if (!lists->key)
		parse_events(default_events(), &request->events, &request->nr_events);
	for (; lists->key; lists++) {
		if (lists->key == 'e')
			parse_events(lists->text, &request->events, &request->nr_events);
		else if (rawpmu_metric_parse_list(event_catalog(), lists->text, flags,
						  &request->metrics, &request->nr_metrics))
			die("%s", rawpmu_error());
	}
}

static int run_stat(int argc, char **argv)
{
	struct list *lists = allocated(calloc(argc + 1, sizeof(*lists)));
	struct stat_request request = { .runs = 1 };
	size_t nr_lists = 0, nr_options = 0;
	int key, status;

	while ((key = next_option(&stat_command, argc, argv)) != -1) {
		nr_options++;
		if (key == 'e' || key == 'M')
			lists[nr_lists++] = (struct list){ key, optarg };
		else if (key == OPTION_TOPDOWN)
			lists[nr_lists++] = (struct list){ 'M', "topdown" };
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
	if (request.cgroup)
		request.scope.cgroup_fd = open_cgroup(request.cgroup);
	parse_lists(&request, lists);
	free(lists);

	/* Only now, so that a wrong command line changes nothing. */
	if (request.reset)
		reset_counters(!stderr_is_for_people(&request));
	status = run_counters(&request);
	if (request.metrics)
		rawpmu_metrics_free(request.metrics, request.nr_metrics);
	free(request.events);
	free(request.pids.ids);
	free(request.tids.ids);
	CPU_FREE(request.scope.cpus);
	return status;
}

const struct command stat_command = {
	.name = "stat",
	.synopsis = "[-e EVENT,...] [-M METRIC,...] [OPTION...] [-- CMD...]",
	.summary = "Count events and metrics for a command, processes or CPUs",
	.options = options,
	.notes = "An event is a name from 'rawpmu events', rNNNN, or cpu/event=N,umask=N,offcore_rsp=N/,\n"
		 "with :u or :k for one mode only. Nothing is scaled without --multiplex.\n"
		 "Events in braces, as in {branches,branch-misses}, count in the same pass, and so\n"
		 "do those of a metric. CMD runs once for each pass that the metrics need.\n"
		 "With -a, -C, -G, -p or -t, counting lasts as long as CMD, or else until Ctrl-C.\n"
		 "Exits with CMD's status, or 125 for its own failure.",
	.runs_cmd = true,
	.run = run_stat,
};
