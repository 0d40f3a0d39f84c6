/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Unsigned numbers as people type them. */
#ifndef RAWPMU_UTIL_NUMBER_H
#define RAWPMU_UTIL_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

enum number_base {
	NUMBER_DECIMAL_OR_HEX = 0,	/* hexadecimal after 0x; a leading 0 is not octal */
	NUMBER_DECIMAL = 10,
	NUMBER_HEX = 16,		/* with or without 0x */
};

/* Whether the text starts with 0x or 0X and a hexadecimal digit. */
bool number_has_0x(const char *text);

/*
 * Unlike strtoull(), this takes no blank and no sign, and leaves errno alone.
 * If "rest" is NULL, the number must be the whole text. Otherwise *rest is
 * pointed at what follows the digits.
 *
 * Returns 0, -EINVAL if the text is not a number, or -ERANGE if it is one of
 * more than 64 bits. *value is written only on success.
 */
int number_parse(const char *text, enum number_base base, uint64_t *value, const char **rest);

#endif /* RAWPMU_UTIL_NUMBER_H */
