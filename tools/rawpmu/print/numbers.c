// SPDX-License-Identifier: GPL-2.0
/* Formats numbers, two digits at a time. */
#include <string.h>

#include "print/numbers.h"

#define TEN(d)		d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
#define SIXTEEN(d)	TEN(d) d "a" d "b" d "c" d "d" d "e" d "f"
#define MOST_DIGITS	20

static const char decimal_pairs[] =
	TEN("0") TEN("1") TEN("2") TEN("3") TEN("4") TEN("5") TEN("6") TEN("7") TEN("8") TEN("9");

static const char hex_pairs[] =
	SIXTEEN("0") SIXTEEN("1") SIXTEEN("2") SIXTEEN("3") SIXTEEN("4") SIXTEEN("5")
	SIXTEEN("6") SIXTEEN("7") SIXTEEN("8") SIXTEEN("9") SIXTEEN("a") SIXTEEN("b")
	SIXTEEN("c") SIXTEEN("d") SIXTEEN("e") SIXTEEN("f");

static inline void put_four_hex_digits(char *text, uint64_t value)
{
	memcpy(text, &hex_pairs[2 * (value >> 8 & 0xff)], 2);
	memcpy(text + 2, &hex_pairs[2 * (value & 0xff)], 2);
}

char *put_hex(char *text, uint64_t value)
{
	unsigned int zeros = __builtin_clzll(value | 1) / 4;

	/* The first digit moves to the top, so that each has a fixed position. */
	value <<= 4 * zeros;
	text = mempcpy(text, "0x", 2);
	put_four_hex_digits(text, value >> 48);
	if (zeros < 12) {
		put_four_hex_digits(text + 4, value >> 32);
		put_four_hex_digits(text + 8, value >> 16);
		if (zeros < 4)
			put_four_hex_digits(text + 12, value);
	}
	return text + 16 - zeros;
}

char *put_unsigned(char *text, uint64_t value)
{
	/* The second half lets the copy have a fixed size, which needs no call. */
	char digits[2 * MOST_DIGITS];
	char *first = digits + MOST_DIGITS;

	if (value < 10) {
		*text = (char)('0' + value);
		return text + 1;
	}
	do {
		first -= 2;
		memcpy(first, &decimal_pairs[2 * (value % 100)], 2);
		value /= 100;
	} while (value);
	first += *first == '0';
	memcpy(text, first, MOST_DIGITS);
	return text + (digits + MOST_DIGITS - first);
}

char *put_signed(char *text, int64_t value)
{
	if (value >= 0)
		return put_unsigned(text, value);
	*text = '-';
	return put_unsigned(text + 1, -(uint64_t)value);
}

char *put_octal(char *text, uint32_t value)
{
	*text++ = '0';
	for (int shift = value ? (31 - __builtin_clz(value)) / 3 * 3 : -1; shift >= 0; shift -= 3)
		*text++ = (char)('0' + (value >> shift & 7));
	return text;
}
