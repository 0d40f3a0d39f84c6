// SPDX-License-Identifier: GPL-2.0
/* Decides whether text gets colour. */
#include <stdlib.h>

#include "common/message.h"
#include "print/colour.h"

bool uses_colour;

static enum { AUTO, ALWAYS, NEVER } choice;

void choose_colour(const char *when)
{
	if (!strcmp(when, "auto"))
		choice = AUTO;
	else if (!strcmp(when, "always"))
		choice = ALWAYS;
	else if (!strcmp(when, "never"))
		choice = NEVER;
	else
		usage_error("--color must be auto, always or never, not '%s'", when);
}

void start_colour(bool is_terminal)
{
	const char *no_colour = getenv("NO_COLOR") ?: "", *terminal = getenv("TERM") ?: "";

	uses_colour = choice == ALWAYS ||
		      (choice == AUTO && is_terminal && !*no_colour && strcmp(terminal, "dumb"));
}
