// SPDX-License-Identifier: GPL-2.0
/* rawpmu events: lists and searches a CPU's events and metrics. */
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "common/command.h"
#include "common/escape.h"
#include "common/message.h"
#include "events/cores.h"
#include "events/encoding.h"
#include "events/event-options.h"
#include "rawpmu-metrics.h"
#include "rawpmu.h"

enum { OPTION_JSON = OPTION_LONG_ONLY, OPTION_METRICS };

struct listing {
	char **patterns;	/* ends with NULL */
	bool json, verbose, only_metrics;
	char *heading;		/* the latest */
	size_t count;
};

static bool text_matches(const char *pattern, const char *text)
{
	if (strpbrk(pattern, "*?["))
		return !fnmatch(pattern, text, FNM_CASEFOLD);
	return strcasestr(text, pattern);
}

/* Whether each pattern matches one of the texts, which end with NULL. */
static bool matches(char **patterns, const char *const *texts)
{
	for (; *patterns; patterns++) {
		const char *const *text = texts;

		while (*text && !text_matches(*patterns, *text))
			text++;
		if (!*text)
			return false;
	}
	return true;
}

static bool is_preset(const struct rawpmu_event_info *info)
{
	return !strcmp(info->source, "preset");
}

static void print_info_json(const struct rawpmu_event_info *info)
{
	json_t *line = allocated(json_pack("{ss so}", "type", "event", "event",
					   json_text(info->name)));

	if (!is_preset(info))
		add_encoding(line, &info->encoding);
	json_object_set_new(line, "source", json_text(info->source));
	json_object_set_new(line, "description", json_text(info->summary));
	json_object_set_new(line, "details", json_text(info->details));
	json_object_set_new(line, "deprecated", json_boolean(info->deprecated));
	print_json_line(stdout, line);
}

static void print_heading(struct listing *listing, const char *source, const char *what,
			  unsigned int core_type)
{
	char *heading;

	if (asprintf(&heading, "%s %s of %s%s%s:", source, what, rawpmu_catalog_cpu(event_catalog()),
		     core_type ? " on " : "", core_type ? rawpmu_core_type_name(core_type) : "") < 0)
		heading = allocated(NULL);
	if (!listing->heading || strcmp(listing->heading, heading) != 0) {
		if (listing->heading)
			putchar('\n');
		print_text(stdout, heading);
		putchar('\n');
	}
	free(listing->heading);
	listing->heading = heading;
}

/* Tables' descriptions have line breaks and quotes, which need no escape here. */
static void print_prose(const char *text)
{
	while (*text) {
		size_t length = strcspn(text, "\"\t\r\n");
		char *run = allocated(strndup(text, length));

		print_text(stdout, run);
		free(run);
		text += length;
		if (*text)
			putchar(*text++ == '"' ? '"' : ' ');
	}
}

static void print_info_text(struct listing *listing, const struct rawpmu_event_info *info)
{
	char *name = escape_text(info->name), code[40] = "";
	uint64_t config1 = info->encoding.config1;

	print_heading(listing, info->source, "events", info->encoding.core_type);
	if (!is_preset(info) && !info->encoding.source)
		snprintf(code, sizeof(code), config1 ? "%" PRIx64 ":%" PRIx64 : "%" PRIx64,
			 info->encoding.config, config1);
	printf("  %-40s %-14s %s", name, code, info->deprecated ? "(deprecated) " : "");
	print_prose(*info->summary ? info->summary : info->details);
	if (listing->verbose && *info->summary && *info->details) {
		fputs("\n      ", stdout);
		print_prose(info->details);
	}
	putchar('\n');
	free(name);
}

static int list_one(const struct rawpmu_event_info *info, void *arg)
{
	struct listing *listing = arg;

	if (!matches(listing->patterns,
		     (const char *[]){ info->name, info->summary, info->details, NULL }))
		return 0;
	if (listing->json)
		print_info_json(info);
	else
		print_info_text(listing, info);
	listing->count++;
	return 0;
}

static void print_metric_json(const struct rawpmu_metric *metric)
{
	json_t *events = json_array();

	for (unsigned int i = 0; i < metric->nr_events; i++)
		json_array_append_new(events, json_text(metric->events[i].name));
	print_json_line(stdout,
			allocated(json_pack("{ss, so, ss, so, so, so, so, so, so, so, so*}", "type", "metric",
					    "metric", json_text(metric->name),
					    "pmu", rawpmu_core_type_name(metric->core_type),
					    "unit", json_text(metric->unit),
					    "groups", json_text(metric->groups),
					    "formula", json_text(metric->formula), "events", events,
					    "source", json_text(metric->source),
					    "description", json_text(metric->summary),
					    "details", json_text(metric->details),
					    "lacks", metric->lacks ? json_text(metric->lacks) : NULL)));
}

static void print_detail(const char *label, const char *text)
{
	if (!text || !*text)
		return;
	printf("      %s", label);
	print_prose(text);
	putchar('\n');
}

static void print_metric_text(struct listing *listing, const struct rawpmu_metric *metric)
{
	char *name = escape_text(metric->name);

	print_heading(listing, metric->source, "metrics", 0);
	printf("  %-40s %-14s %s", name,
	       metric->core_type ? rawpmu_core_type_name(metric->core_type) : "",
	       metric->lacks ? "(not supported) " : "");
	print_prose(metric->summary);
	putchar('\n');
	free(name);
	if (!listing->verbose)
		return;
	print_detail("", metric->details);
	print_detail("groups: ", metric->groups);
	print_detail("formula: ", metric->formula);
	print_detail("not supported: ", metric->lacks);
}

static int list_metric(const struct rawpmu_metric *metric, void *arg)
{
	struct listing *listing = arg;

	if (!matches(listing->patterns, (const char *[]){ metric->name, metric->summary,
							  metric->details, metric->groups, NULL }))
		return 0;
	if (listing->json)
		print_metric_json(metric);
	else
		print_metric_text(listing, metric);
	listing->count++;
	return 0;
}

static _Noreturn void die_unmatched(char **patterns, bool only_metrics)
{
	struct rawpmu_event event;

	if (!*patterns)
		die("%s has no named events", rawpmu_catalog_cpu(event_catalog()));
	if (only_metrics || patterns[1] || strpbrk(*patterns, " *?[/"))
		die("no name or description matches");
	if (rawpmu_event_parse(event_catalog(), *patterns, &event))
		die("no name or description matches, and as an %s", rawpmu_error());
	die("no table lists '%s', but 'rawpmu encode' takes it", *patterns);
}

static int run_events(int argc, char **argv)
{
	struct listing listing = {};
	bool this_cpu = true;
	int key;

	while ((key = next_option(&events_command, argc, argv)) != -1) {
		listing.json |= key == OPTION_JSON;
		listing.verbose |= key == 'v';
		listing.only_metrics |= key == OPTION_METRICS;
		this_cpu &= key != OPTION_CPU_ID;
		take_event_option(key);
	}
	listing.patterns = argv + optind;
	/* The counters come from the module. Without it, list only the names. */
	if (event_catalog() && this_cpu && !*listing.patterns && !listing.only_metrics)
		print_cores(listing.json);
	if (!listing.only_metrics)
		rawpmu_catalog_walk(event_catalog(), list_one, &listing);
	if (rawpmu_metric_walk(event_catalog(), 0, list_metric, &listing))
		die("%s", rawpmu_error());
	free(listing.heading);
	if (!listing.count)
		die_unmatched(listing.patterns, listing.only_metrics);
	if (!rawpmu_catalog_has_tables(event_catalog()))
		note("no event tables are installed: run 'make event-tables' in rawpmu's source");
	return 0;
}

const struct command events_command = {
	.name = "events",
	.synopsis = "[--cpu ID] [--events-file PATH] [--metrics] [--json] [-v] [PATTERN...]",
	.summary = "List and search events and metrics",
	.options = (const struct option_spec[]){
		CPU_ID_OPTION,
		EVENTS_FILE_OPTION,
		{ OPTION_METRICS, "metrics", NULL, "list only the metrics" },
		JSON_OPTION(OPTION_JSON),
		{ 'v', "verbose", NULL, "add the long descriptions, and formulas" },
		{}
	},
	.notes = "An event is listed if each PATTERN is a part of its name or description, in\n"
		 "any letter case. A PATTERN with * ? or [ is a glob for the whole of either.\n"
		 "A metric is also found by its groups.",
	.run = run_events,
};
