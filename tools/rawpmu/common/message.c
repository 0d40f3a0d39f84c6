// SPDX-License-Identifier: GPL-2.0
/* Prints notes and errors. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/escape.h"
#include "common/message.h"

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
	const char *name = running_command();
	char ending[64];
	va_list args;

	snprintf(ending, sizeof(ending), " (see 'rawpmu help%s%s')", name ? " " : "", name ?: "");
	va_start(args, format);
	say(ending, format, args);
	va_end(args);
	exit(usage_status());
}

void finish(int status)
{
	if (fflush(stdout) || ferror(stdout))
		die("cannot write to standard output: %m");
	exit(status);
}
