// SPDX-License-Identifier: GPL-2.0
/* Users' text stays text. The UTF-8 cases are the edges of Unicode's table of valid forms. */
#include <stdlib.h>

#include "harness.h"
#include "tools/rawpmu/common/escape.h"

static const struct {
	const char *given, *text, *json;
} samples[] = {
	{ "", "", "" },
	{ "plain name", "plain name", "plain name" },
	{ "a\"b\\c", "a\\\"b\\\\c", "a\"b\\c" },
	{ "\n\r\t", "\\n\\r\\t", "\n\r\t" },
	{ "\033[2J\177", "\\x1b[2J\\x7f", "\033[2J\177" },
	{ "é€😀", "é€😀", "é€😀" },
	{ "\xc2\x9b", "\\xc2\\x9b", "\xc2\x9b" },				/* CSI */
	{ "\xe2\x80\xa8", "\\xe2\\x80\\xa8", "\xe2\x80\xa8" },			/* a line break */
	{ "\xe2\x81\xa9", "\\xe2\\x81\\xa9", "\xe2\x81\xa9" },			/* direction */
	{ "\xf4\x8f\xbf\xbf", "\xf4\x8f\xbf\xbf", "\xf4\x8f\xbf\xbf" },		/* the last */
	{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", "\\xf4\\x90\\x80\\x80" },	/* past it */
	{ "\xc0\xaf", "\\xc0\\xaf", "\\xc0\\xaf" },				/* overlong */
	{ "\xe0\x9f\xbf", "\\xe0\\x9f\\xbf", "\\xe0\\x9f\\xbf" },
	{ "\xed\xa0\x80", "\\xed\\xa0\\x80", "\\xed\\xa0\\x80" },		/* surrogate */
	{ "x\xe2\x82", "x\\xe2\\x82", "x\\xe2\\x82" },				/* cut short */
	{ "\xff\x80", "\\xff\\x80", "\\xff\\x80" },
};

static void escapes_for_a_terminal(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		char *text = escape_text(samples[i].given), in_place[128] = {};

		assert_string_equal(text, samples[i].text);
		put_escaped(in_place, samples[i].given);
		assert_string_equal(in_place, samples[i].text);
		free(text);
	}
}

static void json_is_printable_and_reads_back(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		char text[128] = {};
		FILE *file = fmemopen(text, sizeof(text), "w");
		json_t *value;

		print_json(file, json_text(samples[i].given));
		fclose(file);
		for (const char *c = text; *c; c++)
			assert_in_range((unsigned char)*c, ' ', 0x7f);
		value = json_loads(text, JSON_DECODE_ANY, NULL);
		assert_non_null(value);
		assert_string_equal(json_string_value(value), samples[i].json);
		json_decref(value);
	}
}

/* jansson has its own validator, and json_text() dies if that disagrees with ours. */
static void any_two_bytes_start_a_json_string(void **state)
{
	for (int pair = 0x100; pair <= 0xffff; pair++) {
		const char given[] = { (char)(pair >> 8), (char)pair, '\x80', '\x80', 0 };

		for (size_t length = 2; length < sizeof(given); length++) {
			char *start = strndup(given, length);
			json_t *theirs = json_string(start), *ours = json_text(start);

			assert_true(!theirs || json_equal(ours, theirs));
			json_decref(theirs);
			json_decref(ours);
			free(start);
		}
	}
}

static void json_in_place_is_as_from_jansson(void **state)
{
	for (int byte = 1; byte <= 0xff; byte++) {
		const char given[] = { 'a', (char)byte, 'b', '\xc3', '\xa9', 0 };
		json_t *string = json_text(given);
		char *wanted = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
		char got[sizeof(given) * LONGEST_ESCAPE] = "\"";

		stpcpy(put_json_escaped(got + 1, given), "\"");
		assert_string_equal(got, wanted);
		json_decref(string);
		free(wanted);
	}
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		cmocka_unit_test(escapes_for_a_terminal),
		cmocka_unit_test(json_is_printable_and_reads_back),
		cmocka_unit_test(any_two_bytes_start_a_json_string),
		cmocka_unit_test(json_in_place_is_as_from_jansson),
	};

	return run_cases(cases, argc, argv);
}
