// SPDX-License-Identifier: LGPL-2.1-or-later
/* Unsigned numbers as people type them. */
#include <errno.h>

#include "number.h"

#define NOT_A_DIGIT	16

static unsigned int digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	if (c >= 'a' && c <= 'f')
		return c - 'a' + 10;
	if (c >= 'A' && c <= 'F')
		return c - 'A' + 10;
	return NOT_A_DIGIT;
}

bool number_has_0x(const char *text)
{
	return text[0] == '0' && (text[1] == 'x' || text[1] == 'X') &&
	       digit_value(text[2]) != NOT_A_DIGIT;
}

int number_parse(const char *text, enum number_base base, uint64_t *value, const char **rest)
{
	bool prefixed = base != NUMBER_DECIMAL && number_has_0x(text), overflow = false;
	unsigned int radix = prefixed || base == NUMBER_HEX ? 16 : 10;
	const char *end = prefixed ? text + 2 : text;
	uint64_t sum = 0;

	for (; digit_value(*end) < radix; end++) {
		overflow |= __builtin_mul_overflow(sum, radix, &sum);
		overflow |= __builtin_add_overflow(sum, digit_value(*end), &sum);
	}
	if (rest)
		*rest = end;
	if (end == text || (*end && !rest))
		return -EINVAL;
	if (overflow)
		return -ERANGE;
	*value = sum;
	return 0;
}
