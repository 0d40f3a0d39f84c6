/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes numbers. sprintf() would take ten times as long, for each place and socket address. */
#ifndef TRACE_WORDS_DIGITS_H
#define TRACE_WORDS_DIGITS_H

#include <stdint.h>

/* Returns the end, where it has put a NUL. */
static inline char *put_digits(char *text, uint64_t value, unsigned int base)
{
	char *end = text + 1;

	for (uint64_t rest = value; rest >= base; rest /= base)
		end++;
	*end = '\0';
	for (char *digit = end; digit > text; value /= base)
		*--digit = "0123456789abcdef"[value % base];
	return end;
}

#endif /* TRACE_WORDS_DIGITS_H */
