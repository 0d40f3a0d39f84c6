// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/escape.h"
#include "common/message.h"

static const char *command_name;
static bool command_runs_cmd;

void set_command(const char *name, bool runs_cmd)
{
	command_name = name;
	command_runs_cmd = runs_cmd;
}

int failure_status(void)
{
	return command_runs_cmd ? STATUS_OWN_FAILURE : STATUS_FAILURE;
}

static __printf(2, 0) void say(const char *ending, const char *format, va_list args)
{
	char *text, *escaped;

	if (vasprintf(&text, format, args) < 0)
		allocated(NULL);
	escaped = escape_text(text);
	fprintf(stderr, "rawpmu: %s%s\n", escaped, ending);
	free(escaped);
	free(text);
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say("", format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say("", format, args);
	va_end(args);
	exit(failure_status());
}

void usage_error(const char *format, ...)
{
	char ending[64];
	va_list args;

	snprintf(ending, sizeof(ending), " (see 'rawpmu help%s%s')",
		 command_name ? " " : "", command_name ?: "");
	va_start(args, format);
	say(ending, format, args);
	va_end(args);
	exit(command_runs_cmd ? STATUS_OWN_FAILURE : STATUS_USAGE);
}

void finish(int status)
{
	if (fflush(stdout) || ferror(stdout))
		die("cannot write to standard output: %m");
	exit(status);
}

void *allocated(void *memory)
{
	if (!memory) {
		fputs("rawpmu: out of memory\n", stderr);
		exit(failure_status());
	}
	return memory;
}
