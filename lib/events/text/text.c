// SPDX-License-Identifier: LGPL-2.1-or-later
/* Helpers for the strings that users type. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "core/failure.h"
#include "events/text/text.h"
#include "number.h"

#define BLANKS		" \t\r\n"

char *text_trim(char *text)
{
	size_t length;

	text += strspn(text, BLANKS);
	length = strlen(text);
	while (length && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text;
}

void text_lower(char *text)
{
	for (; *text; text++)
		if (*text >= 'A' && *text <= 'Z')
			*text += 'a' - 'A';
}

char *text_find_unquoted(char *text, const char *characters)
{
	for (bool quoted = false; *text; text++) {
		quoted ^= *text == '\'';
		if (!quoted && strchr(characters, *text))
			return text;
	}
	return NULL;
}

int text_parse_value(const char *key, const char *value, uint64_t limit, uint64_t *number)
{
	if (number_parse(value, NUMBER_DECIMAL_OR_HEX, number, NULL))
		return rawpmu_fail(EINVAL, "%s=%s is not a number: write it in decimal or after 0x",
				   key, value);
	if (*number > limit)
		return rawpmu_fail(EINVAL, "%s=%s is too large: the most is %#" PRIx64, key, value,
				   limit);
	return 0;
}
