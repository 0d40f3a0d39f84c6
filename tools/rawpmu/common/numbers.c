// SPDX-License-Identifier: GPL-2.0
/* Formats numbers, several digits at a time. */
#include <string.h>

#include "common/numbers.h"

#define TEN(d)		d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
#define SIXTEEN(d)	TEN(d) d "a" d "b" d "c" d "d" d "e" d "f"
#define EIGHT_ZEROS	0x3030303030303030ULL

static const char hex_pairs[] =
	SIXTEEN("0") SIXTEEN("1") SIXTEEN("2") SIXTEEN("3") SIXTEEN("4") SIXTEEN("5")
	SIXTEEN("6") SIXTEEN("7") SIXTEEN("8") SIXTEEN("9") SIXTEEN("a") SIXTEEN("b")
	SIXTEEN("c") SIXTEEN("d") SIXTEEN("e") SIXTEEN("f");

static const char decimal_pairs[] =
	TEN("0") TEN("1") TEN("2") TEN("3") TEN("4") TEN("5") TEN("6") TEN("7") TEN("8") TEN("9");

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

char *put_hex_bytes(char *text, const void *bytes, size_t size)
{
	for (const uint8_t *byte = bytes; size--; byte++)
		text = mempcpy(text, &hex_pairs[2 * *byte], 2);
	return text;
}

/*
 * A digit in each byte, the first in the lowest. Each step splits every field in two.
 * Multiplying and shifting divides by 100 and by 10, exactly for fields this small.
 */
static inline uint64_t eight_digits(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = fours * 5243 >> 19 & 0x0000007f0000007f;
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;

	return tens | (twos - 10 * tens) << 8;
}

/* The value is not 0. */
static inline char *put_first_digits(char *text, uint32_t value)
{
	uint64_t digits = eight_digits(value);
	unsigned int zeros = __builtin_ctzll(digits) / 8;

	digits = digits >> 8 * zeros | EIGHT_ZEROS;
	memcpy(text, &digits, sizeof(digits));
	return text + 8 - zeros;
}

inline char *put_eight_digits(char *text, uint32_t value)
{
	uint64_t digits = eight_digits(value) | EIGHT_ZEROS;

	return mempcpy(text, &digits, sizeof(digits));
}

static __attribute__((noinline)) char *put_long(char *text, uint64_t value)
{
	uint64_t upper = value / TEN_TO_THE_8;

	if (upper < TEN_TO_THE_8)
		text = put_first_digits(text, upper);
	else
		text = put_eight_digits(put_first_digits(text, upper / TEN_TO_THE_8),
					upper % TEN_TO_THE_8);
	return put_eight_digits(text, value % TEN_TO_THE_8);
}

char *put_unsigned(char *text, uint64_t value)
{
	if (value < 10) {
		*text = (char)('0' + value);
		return text + 1;
	}
	if (value < 100)
		return mempcpy(text, &decimal_pairs[2 * value], 2);
	return value < TEN_TO_THE_8 ? put_first_digits(text, value) : put_long(text, value);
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
