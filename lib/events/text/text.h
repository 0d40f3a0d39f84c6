/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Helpers for the strings that users type. */
#ifndef RAWPMU_EVENTS_TEXT_TEXT_H
#define RAWPMU_EVENTS_TEXT_TEXT_H

#include <stdint.h>

#define TEXT_WORD_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

/* Cuts the blanks off both ends, in place. */
char *text_trim(char *text);

/* ASCII only, so that no locale changes a name. */
void text_lower(char *text);

/* Like strpbrk(), but skips what is in single quotes, as in name='a,b'. */
char *text_find_unquoted(char *text, const char *characters);

/* Parses the number in key=value. The key is only for the error message. */
int text_parse_value(const char *key, const char *value, uint64_t limit, uint64_t *number);

#endif
