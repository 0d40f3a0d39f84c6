// SPDX-License-Identifier: GPL-2.0
/* number_parse(), against C's own constants and against strtoull(). */
#include <errno.h>
#include <stdlib.h>

#include "harness.h"
#include "number.h"

#define UNTOUCHED	0x5a5a

static const struct {
	const char *text;
	enum number_base base;
	int error;
	uint64_t value;
} samples[] = {
	{ "0", NUMBER_DECIMAL_OR_HEX, 0, 0 },
	{ "010", NUMBER_DECIMAL_OR_HEX, 0, 10 },
	{ "0x10", NUMBER_DECIMAL_OR_HEX, 0, 0x10 },
	{ "0XaF", NUMBER_DECIMAL_OR_HEX, 0, 0xaf },
	{ "af", NUMBER_DECIMAL_OR_HEX, -EINVAL },
	{ "10", NUMBER_HEX, 0, 0x10 },
	{ "0x10", NUMBER_HEX, 0, 0x10 },
	{ "0x10", NUMBER_DECIMAL, -EINVAL },
	{ "18446744073709551615", NUMBER_DECIMAL, 0, UINT64_MAX },
	{ "18446744073709551616", NUMBER_DECIMAL, -ERANGE },
	{ "184467440737095516160", NUMBER_DECIMAL, -ERANGE },
	{ "0x0000ffffffffffffffff", NUMBER_HEX, 0, UINT64_MAX },
	{ "0x10000000000000000", NUMBER_HEX, -ERANGE },
	{ "0x10000000000000000g", NUMBER_HEX, -EINVAL },
	{ "", NUMBER_DECIMAL, -EINVAL },
	{ "0x", NUMBER_HEX, -EINVAL },
	{ "0x0x1", NUMBER_HEX, -EINVAL },
	{ "0x-1", NUMBER_HEX, -EINVAL },
	{ "-1", NUMBER_DECIMAL, -EINVAL },
	{ "+1", NUMBER_DECIMAL, -EINVAL },
	{ " 1", NUMBER_DECIMAL, -EINVAL },
	{ "1 ", NUMBER_DECIMAL, -EINVAL },
};

static void takes_a_whole_text_or_says_why_not(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		uint64_t value = UNTOUCHED;

		errno = EDOM;
		assert_int_equal(number_parse(samples[i].text, samples[i].base, &value, NULL),
				 samples[i].error);
		assert_int_equal(errno, EDOM);
		assert_int_equal(value, samples[i].error ? UNTOUCHED : samples[i].value);
	}
}

static void compare_with_strtoull(const char *text, enum number_base base)
{
	char *end;
	uint64_t value = 0, expected = strtoull(text, &end, base);
	const char *rest;

	assert_int_equal(number_parse(text, base, &value, &rest), end == text ? -EINVAL : 0);
	assert_int_equal(value, expected);
	assert_ptr_equal(rest, end);
}

/* Every text of up to four of these characters, which lie on both sides of each range of digits. */
static void stops_where_strtoull_does(void **state)
{
	static const char characters[] = "/019:@AFG`afgxX";

	for (unsigned int choice = 0; choice <= 0xffff; choice++) {
		char text[5] = {};

		for (int i = 0; i < 4; i++)
			text[i] = characters[choice >> 4 * i & 0xf];
		compare_with_strtoull(text, NUMBER_DECIMAL);
		compare_with_strtoull(text, NUMBER_HEX);
	}
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		cmocka_unit_test(takes_a_whole_text_or_says_why_not),
		cmocka_unit_test(stops_where_strtoull_does),
	};

	return run_cases(cases, argc, argv);
}
