// SPDX-License-Identifier: GPL-2.0
/* rawpmu measure: the counts for one run of a few instructions. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/command.h"
#include "common/core-types.h"
#include "common/escape.h"
#include "common/message.h"
#include "events/event-options.h"
#include "measure/sample.h"

#define DEFAULT_EVENTS	"instructions:u,cycles:u"
#define DEFAULT_UNROLL	1000
#define MAX_SCRATCH	((uint64_t)1 << 40)

enum {
	OPTION_JSON = OPTION_LONG_ONLY, OPTION_ASM, OPTION_ASM_FILE, OPTION_INIT, OPTION_INTEL,
	OPTION_CONFIG, OPTION_UNROLL, OPTION_LOOPS, OPTION_BASIC, OPTION_RUNS, OPTION_WARM_UP,
	OPTION_SCRATCH, OPTION_TIMEOUT, OPTION_UNCHECKED,
};

static const struct option_spec options[] = {
	{ OPTION_ASM, "asm", "TEXT", "the instructions, for GNU as" },
	{ OPTION_ASM_FILE, "asm-file", "FILE", "the same from a file, or - for standard input" },
	{ OPTION_INIT, "init", "TEXT", "instructions that run first, and are not counted" },
	{ OPTION_INTEL, "intel", NULL, "both are in Intel's syntax, not AT&T's" },
	{ 'e', "event", "LIST", "what to count (default: " DEFAULT_EVENTS ")" },
	{ OPTION_CONFIG, "config", "FILE", "count the events of a nanoBench configuration" },
	{ 'C', "cpu", "CPU", "where to run (default: the first, or a hybrid's first P-core)" },
	{ OPTION_UNROLL, "unroll", "N", "copies of the instructions (default: 1000)" },
	{ OPTION_LOOPS, "loops", "N", "loop over the copies N times (default: 1)" },
	{ OPTION_BASIC, "basic", NULL, "compare the copies with none, not with twice as many" },
	{ OPTION_RUNS, "runs", "N", "take the median of N runs (default: 21)" },
	{ OPTION_WARM_UP, "warm-up", "N", "first make N runs that do not count (default: 5)" },
	{ OPTION_SCRATCH, "scratch", "SIZE", "the memory around %r14 (default: 1M)" },
	{ OPTION_TIMEOUT, "timeout", "SECONDS", "how long one run may take (default: 10)" },
	JSON_OPTION(OPTION_JSON),
	{ OPTION_UNCHECKED, "unchecked", NULL, "skip the valid masks and placement tables" },
	EVENTS_FILE_OPTION,
	{}
};

/* An -e or a --config. They are parsed last, once the type of core is known. */
struct list {
	int key;
	const char *text;
};

struct request {
	struct benchmark benchmark;
	struct sampling sampling;
	struct list *lists;
	size_t nr_lists;
	int cpu;		/* -1 until it is chosen */
	bool json;
};

static void take_code(struct code *code, int key, const char *option)
{
	if (code->text)
		usage_error("give %s only once", key == OPTION_INIT ? option : "--asm or --asm-file");
	code->name = option;
	if (key == OPTION_ASM_FILE)
		code_from_file(code, optarg);
	else
		code->text = allocated(strdup(optarg));
}

static void take_option(struct request *request, int key)
{
	struct benchmark *benchmark = &request->benchmark;
	struct sampling *sampling = &request->sampling;

	switch (key) {
	case OPTION_ASM:
	case OPTION_ASM_FILE:
		take_code(&benchmark->code, key, "--asm");
		break;
	case OPTION_INIT:
		take_code(&benchmark->init, key, "--init");
		break;
	case OPTION_INTEL:
		benchmark->code.intel_syntax = true;
		benchmark->init.intel_syntax = true;
		break;
	case 'e':
	case OPTION_CONFIG:
		request->lists[request->nr_lists++] = (struct list){ key, optarg };
		break;
	case 'C':
		request->cpu = (int)parse_number("-C", optarg, 0, CPU_LIMIT - 1);
		break;
	case OPTION_UNROLL:
		benchmark->unroll = parse_number("--unroll", optarg, 1, MAX_CODE_SIZE);
		break;
	case OPTION_LOOPS:
		benchmark->loops = parse_number("--loops", optarg, 1, UINT_MAX);
		break;
	case OPTION_BASIC:
		benchmark->basic = true;
		break;
	case OPTION_RUNS:
		sampling->runs = parse_number("--runs", optarg, 1, RAWPMU_MAX_RUNS);
		break;
	case OPTION_WARM_UP:
		sampling->warm_ups = parse_number("--warm-up", optarg, 0, RAWPMU_MAX_RUNS);
		break;
	case OPTION_SCRATCH:
		benchmark->scratch_size = parse_size("--scratch", optarg, 1, MAX_SCRATCH);
		break;
	case OPTION_TIMEOUT:
		sampling->seconds = parse_number("--timeout", optarg, 1, INT_MAX);
		break;
	case OPTION_JSON:
		request->json = true;
		break;
	case OPTION_UNCHECKED:
		sampling->scope.flags |= RAWPMU_COUNT_UNCHECKED;
		break;
	default:
		take_event_option(key);
	}
}

static void assemble(struct benchmark *benchmark, unsigned int seconds)
{
	struct code *code = &benchmark->code;
	size_t most;

	code_assemble(code, seconds);
	code_assemble(&benchmark->init, seconds);
	if (code->alignment && code->size % code->alignment)
		die("%s: the code is aligned to %zu bytes and has %zu, so its copies would not be: end it with the same directive",
		    code->name, code->alignment, code->size);
	most = MAX_CODE_SIZE / (code->size ?: 1);
	if (benchmark->unroll > most)
		die("%u copies of the code are larger than %d MiB: at most %zu fit",
		    benchmark->unroll, MAX_CODE_MIB, most);
	benchmark->unroll = benchmark->unroll ?: MIN(DEFAULT_UNROLL, most);
}

/* Moves us to the CPU, and returns its type of core. */
static unsigned int pin(struct request *request)
{
	struct core_type types[MAX_CORE_TYPES];
	unsigned int nr_types, chosen = 0;
	struct cpu_mask mask;

	if (request->cpu >= 0) {
		mask = only_cpu(request->cpu);
		if (sched_setaffinity(0, sizeof(mask), mask.sets))
			die("cannot run on CPU %d: it is absent, offline or outside our cpuset",
			    request->cpu);
	}
	nr_types = find_core_types(types);
	for (unsigned int i = 0; i < nr_types; i++)
		chosen = types[i].type == RAWPMU_CORE_BIG ? i : chosen;
	request->cpu = types[chosen].first_cpu;
	mask = only_cpu(request->cpu);
	run_on(&mask);
	return types[chosen].type;
}

/* nanoBench counts in user mode, and its files list events that only sampling counts. */
static void add_config(const char *path, struct rawpmu_event **events, size_t *nr_events)
{
	size_t kept = *nr_events;

	if (rawpmu_event_parse_file(event_catalog(), path, events, nr_events))
		die("%s", rawpmu_error());
	for (size_t i = kept; i < *nr_events; i++) {
		struct rawpmu_event *event = &(*events)[i];
		struct rawpmu_counter_set set = {};

		event->encodings[0].kernel = false;
		if (rawpmu_set_add_event(&set, event) < 0)
			note("leaving out '%s': %s", event->name, rawpmu_error());
		else
			(*events)[kept++] = *event;
	}
	*nr_events = kept;
}

static void print_results(const struct request *request, const double *per_run)
{
	const struct sampling *sampling = &request->sampling;

	for (size_t i = 0; i < sampling->nr_events; i++) {
		const char *name = sampling->events[i].name;

		if (request->json) {
			print_json_line(stdout, json_pack("{so sf si}", "event", json_text(name),
							  "per_run", per_run[i], "cpu", request->cpu));
			continue;
		}
		printf("%14.2f  ", per_run[i]);
		print_text(stdout, name);
		putchar('\n');
	}
}

static void measure(struct request *request)
{
	struct sampling *sampling = &request->sampling;
	struct rawpmu *pmu = open_for_counting();
	struct rawpmu_event *events = NULL;
	double *per_run;

	use_core_type(pin(request));
	for (const struct list *list = request->lists; list->key; list++) {
		if (list->key == 'e')
			parse_events(list->text, &events, &sampling->nr_events);
		else
			add_config(list->text, &events, &sampling->nr_events);
	}
	if (!sampling->nr_events)
		die("no event is left to count");
	sampling->events = events;
	claim_for_passes(pmu, &sampling->scope, events);
	passes_add_list(&sampling->passes, pmu, &sampling->scope, events, sampling->nr_events);
	per_run = allocated(calloc(sampling->nr_events, sizeof(*per_run)));
	sample(sampling, per_run);
	rawpmu_close(pmu);
	print_results(request, per_run);
	free(per_run);
	free(sampling->passes.groups);
	free(events);
}

static int run_measure(int argc, char **argv)
{
	struct request request = {
		.benchmark = { .loops = 1, .scratch_size = SCRATCH_SIZE },
		.sampling = {
			.benchmark = &request.benchmark,
			.scope.flags = RAWPMU_COUNT_RDPMC | RAWPMU_COUNT_PINNED,
			.warm_ups = 5,
			.runs = 21,
			.seconds = 10,
		},
		.lists = allocated(calloc(argc + 1, sizeof(struct list))),
		.cpu = -1,
	};
	int key;

	while ((key = next_option(&measure_command, argc, argv)) != -1)
		take_option(&request, key);
	refuse_operands(argc, argv);
	if (!request.benchmark.code.text)
		usage_error("nothing to measure: give --asm TEXT or --asm-file FILE");
	if (!request.nr_lists)
		request.lists[0] = (struct list){ 'e', DEFAULT_EVENTS };
	assemble(&request.benchmark, request.sampling.seconds);
	measure(&request);
	code_free(&request.benchmark.code);
	code_free(&request.benchmark.init);
	free(request.lists);
	return 0;
}

const struct command measure_command = {
	.name = "measure",
	.synopsis = "[-e EVENT,...] [OPTION...] --asm TEXT",
	.summary = "Count events for one run of a few instructions",
	.options = options,
	.notes = "The instructions run in user mode, and may change any register. %r14, %rdi, %rsi,\n"
		 "%rsp and %rbp each start in the middle of scratch memory, and the others at zero.\n"
		 "There are as many passes as the events need.",
	.run = run_measure,
};
