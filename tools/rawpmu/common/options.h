/* SPDX-License-Identifier: GPL-2.0 */
/* One table for each command drives both its parsing and its help. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>

struct command;

/* Keys of options that have no letter start here. */
#define OPTION_LONG_ONLY	256

/* The entry for --json, whose key each subcommand chooses. */
#define JSON_OPTION(key)	{ key, "json", NULL, "write one JSON object a line" }

/* A table ends with an empty entry. */
struct option_spec {
	int key;		/* its letter, or from OPTION_LONG_ONLY up */
	const char *name;
	const char *argument;	/* its name in the help, or NULL for none */
	const char *help;
};

/*
 * Returns the next option's key with its value in optarg, or -1 with the
 * operands at argv + optind. Deals with --help and mistakes itself. In a
 * command that runs CMD, the first operand ends the options.
 */
int next_option(const struct command *command, int argc, char **argv);

/* After the last option, in a command that takes no operands. */
void refuse_operands(int argc, char **argv);

void print_help(const struct command *command);

/* Decimal, or hexadecimal after 0x. Anything else is a usage error that names "what". */
uint64_t parse_number(const char *what, const char *text, uint64_t min, uint64_t max);

/* The same, with an optional K, M or G for a power of 1024. */
uint64_t parse_size(const char *what, const char *text, uint64_t min, uint64_t max);

/* Visits each item of a comma-separated list, without the blanks around it. */
void parse_list(const char *what, const char *list,
		void (*visit)(const char *item, void *arg), void *arg);

/*
 * Sets chosen[N] for each N in a list such as 0,2-5. Each must be below the limit.
 * Errors call the list "what", and one of its numbers "what_number".
 */
void parse_ranges(const char *what, const char *what_number, const char *list, bool *chosen,
		  unsigned int limit);

#endif /* OPTIONS_H */
