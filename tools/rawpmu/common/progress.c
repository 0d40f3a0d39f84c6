// SPDX-License-Identifier: GPL-2.0
/* Shows the progress of a long run. */
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "clocks.h"
#include "common/progress.h"

#define TERMINAL_PERIOD	0.1
#define LOG_PERIOD	5.0
#define ERASE_LINE	"\r\033[K"

static bool on_screen;

double progress_seconds(void)
{
	static long long start;

	if (!start)
		start = now_ns();
	return (double)(now_ns() - start) / NS_PER_SECOND;
}

bool progress_is_due(void)
{
	static double next;
	double now = progress_seconds();

	if (now < next)
		return false;
	next = now + (isatty(STDERR_FILENO) ? TERMINAL_PERIOD : LOG_PERIOD);
	return true;
}

void progress_show(const char *format, ...)
{
	char line[72];		/* so that it does not wrap */
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	on_screen = isatty(STDERR_FILENO);
	fprintf(stderr, on_screen ? ERASE_LINE "rawpmu: %s" : "rawpmu: %s\n", line);
}

void progress_clear(void)
{
	if (on_screen)
		fputs(ERASE_LINE, stderr);
	on_screen = false;
}
