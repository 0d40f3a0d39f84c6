// SPDX-License-Identifier: GPL-2.0
/* Parses options, numbers and lists, and prints help. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "comma-list.h"
#include "common/command.h"
#include "common/message.h"
#include "number.h"

#define MAX_OPTIONS	48
#define HELP_COLUMN	28

static const struct option_spec help_option = { 'h', "help", NULL, "show this help" };

static void print_option(const struct option_spec *spec)
{
	int width = spec->key < OPTION_LONG_ONLY ? printf("  -%c, ", spec->key) : printf("      ");

	width += printf("--%s %s", spec->name, spec->argument ?: "");
	printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", spec->help);
}

void print_help(const struct command *command)
{
	printf("Usage: rawpmu %s %s\n\n%s.\n\n", command->name, command->synopsis,
	       command->summary);
	for (const struct option_spec *spec = command->options; spec && spec->key; spec++)
		print_option(spec);
	print_option(&help_option);
	if (command->notes)
		printf("\n%s\n", command->notes);
}

struct getopt_tables {
	char letters[2 * MAX_OPTIONS + sizeof("+:")];
	struct option names[MAX_OPTIONS + 1];
	int count;
};

static void add_option(struct getopt_tables *tables, const struct option_spec *spec)
{
	if (tables->count == MAX_OPTIONS)
		die("a subcommand can have at most %d options", MAX_OPTIONS);
	tables->names[tables->count++] = (struct option){
		spec->name, spec->argument ? required_argument : no_argument, NULL, spec->key
	};
	if (spec->key < OPTION_LONG_ONLY)
		sprintf(strchr(tables->letters, '\0'), "%c%s", spec->key,
			spec->argument ? ":" : "");
}

static _Noreturn void refuse_option(const struct getopt_tables *tables, const char *word)
{
	if (!optopt)
		usage_error("unknown or ambiguous option '%s'", word);
	for (int i = 0; i < tables->count; i++) {
		if (tables->names[i].val == optopt)
			usage_error("option '--%s' takes no value", tables->names[i].name);
	}
	usage_error("unknown option '-%c'", optopt);
}

int next_option(const struct command *command, int argc, char **argv)
{
	struct getopt_tables tables = {};
	int key;

	sprintf(tables.letters, "%s:", command->runs_cmd ? "+" : "");
	for (const struct option_spec *spec = command->options; spec && spec->key; spec++)
		add_option(&tables, spec);
	add_option(&tables, &help_option);

	key = getopt_long(argc, argv, tables.letters, tables.names, NULL);
	if (key == ':')
		usage_error("option '%s' needs a value", argv[optind - 1]);
	if (key == '?')
		refuse_option(&tables, argv[optind - 1]);
	if (key == help_option.key) {
		print_help(command);
		finish(0);
	}
	return key;
}

void refuse_operands(int argc, char **argv)
{
	if (optind < argc)
		usage_error("unexpected argument '%s'", argv[optind]);
}

static uint64_t parse_scaled(const char *what, const char *text, uint64_t min, uint64_t max,
			     const char *units)
{
	const char *unit, *end;
	uint64_t value = 0;
	int error, shift = 0;

	error = number_parse(text, NUMBER_DECIMAL_OR_HEX, &value, &end);
	unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
	if (unit) {
		shift = 10 * (int)(unit - units + 1);
		end++;
	}
	if (error || *end || value > max >> shift || value << shift < min)
		usage_error("%s must be a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
			    what, min, max, text);
	return value << shift;
}

uint64_t parse_number(const char *what, const char *text, uint64_t min, uint64_t max)
{
	return parse_scaled(what, text, min, max, "");
}

uint64_t parse_size(const char *what, const char *text, uint64_t min, uint64_t max)
{
	return parse_scaled(what, text, min, max, "KMG");
}

void parse_list(const char *what, const char *list,
		void (*visit)(const char *item, void *arg), void *arg)
{
	char *copy = allocated(strdup(list));

	for (char *rest = copy; rest;) {
		const char *item = comma_list_next(&rest);

		if (!*item)
			usage_error("%s has an empty item in '%s'", what, list);
		visit(item, arg);
	}
	free(copy);
}

struct ranges {
	const char *what;
	bool *chosen;
	unsigned int last;
};

static void choose_range(const char *item, void *arg)
{
	char *copy = allocated(strdup(item)), *end = copy;
	const struct ranges *ranges = arg;
	uint64_t first = parse_number(ranges->what, strsep(&end, "-"), 0, ranges->last);
	uint64_t last = end ? parse_number(ranges->what, end, first, ranges->last) : first;

	while (first <= last)
		ranges->chosen[first++] = true;
	free(copy);
}

void parse_ranges(const char *what, const char *what_number, const char *list, bool *chosen,
		  unsigned int limit)
{
	parse_list(what, list, choose_range, &(struct ranges){ what_number, chosen, limit - 1 });
}
