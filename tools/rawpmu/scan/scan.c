// SPDX-License-Identifier: GPL-2.0
/* rawpmu scan: which event codes count while a command runs. */
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "array-size.h"
#include "child/child.h"
#include "common/claim-note.h"
#include "common/command.h"
#include "common/output.h"
#include "common/progress.h"
#include "common/run-options.h"
#include "common/untraced.h"
#include "scan/scan.h"
#include "events/event-group.h"
#include "events/event-options.h"
#include "rawpmu-msr.h"

#define INTEL_NR_EVENTS		0x100
#define AMD_DEFAULT_EVENTS	0x400

enum { OPTION_JSON = OPTION_LONG_ONLY, OPTION_EVERY_COUNTER, OPTION_ONLY };

static const struct option_spec options[] = {
	{ 'e', "event", "RANGES", "event codes (default: 0-0xff, on AMD 0-0x3ff)" },
	{ 'm', "umask", "RANGES", "unit masks for each (default: 0-0xff)" },
	{ OPTION_ONLY, "only", "MODE", "count only in user or kernel mode" },
	{ OPTION_EVERY_COUNTER, "every-counter", NULL, "try each code on each counter: slower" },
	JSON_OPTION(OPTION_JSON),
	OUTPUT_OR_STDERR_OPTION,
	USER_OPTION,
	EVENTS_FILE_OPTION,
	{}
};

/* The values of -e or -m. */
struct choice {
	bool given;
	bool chosen[SCAN_NR_EVENTS];
};

static unsigned int list_chosen(const struct choice *choice, unsigned int by_default,
				unsigned int *values)
{
	unsigned int count = 0;

	for (unsigned int value = 0; value < ARRAY_SIZE(choice->chosen); value++) {
		if (choice->given ? choice->chosen[value] : value < by_default)
			values[count++] = value;
	}
	return count;
}

static unsigned int parse_mode(const char *text)
{
	if (!strcasecmp(text, "user"))
		return RAWPMU_COUNTER_USER;
	if (strcasecmp(text, "kernel") != 0)
		usage_error("--only takes user or kernel, not '%s'", text);
	return RAWPMU_COUNTER_KERNEL;
}

static void report_counts(struct scan *scan, const struct rawpmu_counter_set *set,
			  const struct rawpmu_counts *counts)
{
	struct scan_hit hit = {};

	for (unsigned int i = 0; i < set->nr_counts; i++) {
		uint32_t general = set->counters[i].general;

		hit.counter = &set->counters[i];
		hit.count = counts->values[i] > hit.count ? counts->values[i] : hit.count;
		hit.disturbed |= counts->disturbed >> i & 1;
		if (scan->every_counter && counts->values[i] && !(general & (general - 1)))
			hit.counted_on |= general;
		if (scan->every_counter && i + 1 < set->nr_counts)
			continue;
		/* A disturbed zero proves nothing, so it is listed too. */
		if (hit.count || hit.disturbed)
			scan_print_hit(scan, &hit);
		hit = (struct scan_hit){};
	}
}

/* Returns CMD's status. */
static int run_once(struct scan *scan, const struct rawpmu_counter_set *set,
		    struct rawpmu_counts *counts)
{
	struct rawpmu *pmu = rawpmu_open();
	int status;

	if (!pmu || rawpmu_count_threads(pmu, set, 0))
		die("%s", rawpmu_error());
	child_start(pmu, scan->argv);
	if (!scan->runs++)
		scan_print_begin(scan);
	status = child_wait();
	if (rawpmu_count_read(pmu, RAWPMU_SCOPE_ALL, counts))
		die("%s", rawpmu_error());
	if (counts->flags & RAWPMU_COUNTS_PARTIAL) {
		struct untraced untraced = {};

		untraced_ask(&untraced, pmu);
		untraced_note_totals(&untraced);
		die("part of the command got away, so its counts are too low");
	}
	rawpmu_close(pmu);
	return status;
}

/* Keeps the first status that is not 0. False if the scan must stop. */
static bool scan_core_type(struct scan *scan, int *status)
{
	scan->next = 0;
	scan->end = scan->nr_events * scan->nr_umasks;
	run_on(&scan->core->cpus);

	while (scan->next < scan->end) {
		struct rawpmu_counter_set set;
		struct rawpmu_counts counts = {};
		unsigned int taken = scan_schedule_run(scan, &set);
		int latest = set.nr_counts ? run_once(scan, &set, &counts) : 0;
		int signo = take_stop_signal();

		/* The zeros of a run that was cut short prove nothing, so drop its counts. */
		if (signo) {
			*status = STATUS_SIGNAL_BASE + signo;
			return false;
		}
		*status = *status ?: latest;
		scan->done += taken;
		report_counts(scan, &set, &counts);
		if (__fpending(scan->file))
			progress_clear();
		if (!output_flush())
			return false;
		scan_print_progress(scan);
		if (!output_flush())
			return false;
	}
	return true;
}

static int scan_all(struct scan *scan, const struct core_type *cores, unsigned int nr_cores)
{
	int status = 0;

	/* Between runs, perf and the watchdog must not come back. */
	if (rawpmu_claim(scan->claim))
		die("%s", rawpmu_error());
	if (!scan->json_on_stderr)
		note_claim(scan->claim);
	child_take_signals();
	atexit(progress_clear);

	scan->total = nr_cores * scan->nr_events * scan->nr_umasks;
	progress_seconds();
	for (scan->core = cores; scan->core < cores + nr_cores; scan->core++) {
		if (!scan_core_type(scan, &status))
			break;
	}
	progress_clear();
	if (!scan->runs)
		scan_print_begin(scan);
	scan_print_summary(scan);
	return output_close() ? status : failure_status();
}

/* Some Intel events count only on some counters, and only the model's table says which. */
static bool limits_are_unknown(const struct scan *scan, const struct core_type *core)
{
	return core->info.vendor == RAWPMU_VENDOR_INTEL &&
	       (rawpmu_catalog_note(scan->catalog) || !rawpmu_catalog_has_tables(scan->catalog));
}

static int run_scan(int argc, char **argv)
{
	static struct choice events, umasks;
	static struct scan scan = { .modes = RAWPMU_COUNTER_USER | RAWPMU_COUNTER_KERNEL };
	static struct core_type cores[MAX_CORE_TYPES];
	struct run_options run = {};
	unsigned int nr_cores;
	int key, status;
	bool amd;

	while ((key = next_option(&scan_command, argc, argv)) != -1) {
		events.given |= key == 'e';
		umasks.given |= key == 'm';
		if (key == 'e')
			parse_ranges("-e", "an event code", optarg, events.chosen, SCAN_NR_EVENTS);
		else if (key == 'm')
			parse_ranges("-m", "a unit mask", optarg, umasks.chosen, SCAN_NR_UMASKS);
		else if (key == OPTION_ONLY)
			scan.modes = parse_mode(optarg);
		else if (key == OPTION_EVERY_COUNTER)
			scan.every_counter = true;
		else if (key == OPTION_JSON)
			scan.json = true;
		else if (!take_run_option(&run, key))
			take_event_option(key);
	}
	if (run.user)
		child_set_user(run.user);
	scan.argv = argv + optind;
	if (!scan.argv[0])
		usage_error("nothing to scan: give -- CMD");

	scan.claim = open_for_counting();
	nr_cores = find_core_types(cores);
	if (!cores[0].info.general)
		die("this machine has no performance counters");
	amd = cores[0].info.vendor == RAWPMU_VENDOR_AMD;
	scan.nr_events = list_chosen(&events, amd ? AMD_DEFAULT_EVENTS : INTEL_NR_EVENTS,
				     scan.events);
	scan.nr_umasks = list_chosen(&umasks, SCAN_NR_UMASKS, scan.umasks);
	if (!amd && scan.events[scan.nr_events - 1] >= INTEL_NR_EVENTS)
		usage_error("this CPU's event codes end at 0xff, so it has no %#x",
			    scan.events[scan.nr_events - 1]);

	scan.catalog = event_catalog();
	scan.every_counter |= limits_are_unknown(&scan, cores);
	scan.json_on_stderr = scan.json && !run.output;
	scan.file = output_open(run.output, STDERR_FILENO);
	status = scan_all(&scan, cores, nr_cores);
	rawpmu_close(scan.claim);
	return status;
}

const struct command scan_command = {
	.name = "scan",
	.synopsis = "[-e RANGES] [-m RANGES] [OPTION...] -- CMD...",
	.summary = "Find the event codes that count while a command runs, documented or not",
	.options = options,
	.notes = "RANGES is a list such as 0x3c,0xc0-0xc5. CMD runs once for each counter-full of codes,\n"
		 "on each core type that taskset allows, so it should be short and repeatable.\n"
		 "Exits with CMD's first status that is not 0, or 125 for its own failure.",
	.runs_cmd = true,
	.run = run_scan,
};
