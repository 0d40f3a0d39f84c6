/* SPDX-License-Identifier: GPL-2.0 */
/* Colour for text on a terminal. */
#ifndef COLOUR_H
#define COLOUR_H

#include <stdbool.h>
#include <string.h>

#define COLOUR_NONE	"\033[m"
#define COLOUR_NAME	"\033[1m"	/* bold */
#define COLOUR_OLD	"\033[2m"	/* faint */
#define COLOUR_FAILURE	"\033[31m"	/* red */
#define COLOUR_COPY	"\033[32m"	/* green */
#define COLOUR_EVENT	"\033[33m"	/* yellow */

/* False until start_colour(). */
extern bool uses_colour;

/* Takes the value of --color. */
void choose_colour(const char *when);

/* Decides, once the output is open. */
void start_colour(bool is_terminal);

static inline char *put_colour(char *text, const char *colour)
{
	return uses_colour ? stpcpy(text, colour) : text;
}

#endif /* COLOUR_H */
