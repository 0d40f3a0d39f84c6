/* SPDX-License-Identifier: GPL-2.0 */
/* The options that subcommands share: -u (as whom) and -o (where to write). */
#ifndef RUN_OPTIONS_H
#define RUN_OPTIONS_H

#include <stdbool.h>

/* Entries for a table of options. A subcommand lists those that it has. */
#define USER_OPTION			{ 'u', "user", "NAME", "run CMD as this user" }
#define OUTPUT_OPTION(argument, help)	{ 'o', "output", argument, help }
#define OUTPUT_OR_STDERR_OPTION	OUTPUT_OPTION("FILE", "write to FILE instead of standard error")
#define OUTPUT_OR_STDOUT_OPTION	OUTPUT_OPTION("FILE", "write to FILE instead of standard output")

/* Each is zero unless its option was given. */
struct run_options {
	const char *user;	/* for child_set_user() */
	const char *output;	/* for output_open() */
};

/* Takes what next_option() returned. False if that is neither. */
bool take_run_option(struct run_options *options, int key);

#endif /* RUN_OPTIONS_H */
