/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Numbers as text, many times faster than printf(). Each call returns the end of
 * the number and adds no NUL. It may write anywhere in the room that it needs.
 */
#ifndef NUMBERS_H
#define NUMBERS_H

#include <stddef.h>
#include <stdint.h>

#define HEX_SIZE	sizeof("0xffffffffffffffff")
#define DECIMAL_SIZE	sizeof("-18446744073709551615")

/* With 0x before the digits. */
char *put_hex(char *text, uint64_t value);

char *put_unsigned(char *text, uint64_t value);
char *put_signed(char *text, int64_t value);

/* For a value below this, with leading zeros. */
#define TEN_TO_THE_8	100000000ULL
char *put_eight_digits(char *text, uint32_t value);

static inline char *put_hex_or_zero(char *text, uint64_t value)
{
	return value ? put_hex(text, value) : put_unsigned(text, 0);
}

/* Two digits for each byte. */
char *put_hex_bytes(char *text, const void *bytes, size_t size);

/* With a leading 0, in at most DECIMAL_SIZE. */
char *put_octal(char *text, uint32_t value);

#endif /* NUMBERS_H */
