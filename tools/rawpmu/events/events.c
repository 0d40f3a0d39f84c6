// SPDX-License-Identifier: GPL-2.0
/* rawpmu events: lists and searches a CPU's names. */
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "common/command.h"
#include "common/escape.h"
#include "common/message.h"
#include "events/cores.h"
#include "events/encoding.h"
#include "events/event-options.h"
#include "rawpmu.h"

enum { OPTION_JSON = OPTION_LONG_ONLY };

struct listing {
	char **patterns;	/* ends with NULL */
	bool json, verbose;
	const char *source;	/* of the latest heading */
	unsigned int core_type;
	size_t count;
};

static bool text_matches(const char *pattern, const char *text)
{
	if (strpbrk(pattern, "*?["))
		return !fnmatch(pattern, text, FNM_CASEFOLD);
	return strcasestr(text, pattern);
}

static bool matches(char **patterns, const struct rawpmu_event_info *info)
{
	for (; *patterns; patterns++)
		if (!text_matches(*patterns, info->name) &&
		    !text_matches(*patterns, info->summary) &&
		    !text_matches(*patterns, info->details))
			return false;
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

static void print_heading(struct listing *listing, const struct rawpmu_event_info *info)
{
	if (listing->source && !strcmp(listing->source, info->source) &&
	    listing->core_type == info->encoding.core_type)
		return;
	if (listing->source)
		putchar('\n');
	listing->source = info->source;
	listing->core_type = info->encoding.core_type;
	print_text(stdout, info->source);
	printf(" events of %s%s%s:\n", rawpmu_catalog_cpu(event_catalog()),
	       listing->core_type ? " on " : "",
	       listing->core_type ? rawpmu_core_type_name(listing->core_type) : "");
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

	print_heading(listing, info);
	if (!is_preset(info))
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

	if (!matches(listing->patterns, info))
		return 0;
	if (listing->json)
		print_info_json(info);
	else
		print_info_text(listing, info);
	listing->count++;
	return 0;
}

static _Noreturn void die_unmatched(char **patterns)
{
	struct rawpmu_event event;

	if (!*patterns)
		die("%s has no named events", rawpmu_catalog_cpu(event_catalog()));
	if (patterns[1] || strpbrk(*patterns, " *?[/"))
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
		this_cpu &= key != OPTION_CPU_ID;
		take_event_option(key);
	}
	listing.patterns = argv + optind;
	/* The counters come from the module. Without it, list only the names. */
	if (event_catalog() && this_cpu && !*listing.patterns)
		print_cores(listing.json);
	rawpmu_catalog_walk(event_catalog(), list_one, &listing);
	if (!listing.count)
		die_unmatched(listing.patterns);
	if (!rawpmu_catalog_has_tables(event_catalog()))
		note("no event tables are installed: run 'make event-tables' in rawpmu's source");
	return 0;
}

const struct command events_command = {
	.name = "events",
	.synopsis = "[--cpu ID] [--events-file PATH] [--json] [-v] [PATTERN...]",
	.summary = "List and search event names and descriptions",
	.options = (const struct option_spec[]){
		CPU_ID_OPTION,
		EVENTS_FILE_OPTION,
		JSON_OPTION(OPTION_JSON),
		{ 'v', "verbose", NULL, "add the long descriptions" },
		{}
	},
	.notes = "An event is listed if each PATTERN is a part of its name or description, in\n"
		 "any letter case. A PATTERN with * ? or [ is a glob for the whole of either.",
	.run = run_events,
};
