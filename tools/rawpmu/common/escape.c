// SPDX-License-Identifier: GPL-2.0
/* Escapes text for terminals and for JSON. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/exit-status.h"

#define JSON_FLAGS	(JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY)

/* The length of the UTF-8 character that starts the text, or 0 if it is invalid. */
static int decode(const unsigned char *text, uint32_t *code)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	int length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;

	*code = text[0];
	if (text[0] < 0x80)
		return 1;
	if (text[0] < 0xc0 || text[0] > 0xf4)
		return 0;

	*code &= 0x7f >> length;
	for (int i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

bool is_utf8(const char *text)
{
	uint32_t code;
	int length = 1;

	for (; *text && length; text += length)
		length = decode((const unsigned char *)text, &code);
	return length;
}

/* The last two ranges break lines or change the direction of writing. */
static bool is_control(uint32_t code)
{
	return code < ' ' || (code >= 0x7f && code <= 0x9f) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/* Copies the start that no format escapes, which is nearly always all. Returns its length. */
static size_t copy_plain(char *copy, const char *text)
{
	static const bool is_plain[256] = {
		[' ' ... '!'] = true, ['#' ... '['] = true, [']' ... '~'] = true,
	};
	size_t length = 0;

	while (is_plain[(unsigned char)text[length]])
		length++;
	memcpy(copy, text, length);
	return length;
}

static char *put_escapes(char *end, const char *text, bool for_terminal)
{
	static const char special[] = "\\\"\n\r\t", letters[] = "\\\"nrt";

	while (*text) {
		const char *found = for_terminal ? strchr(special, *text) : NULL;
		uint32_t code;
		int length = decode((const unsigned char *)text, &code);

		if (found) {
			*end++ = '\\';
			*end++ = letters[found - special];
			text++;
		} else if (!length || (for_terminal && is_control(code))) {
			end += sprintf(end, "\\x%02x", (unsigned char)*text++);
		} else {
			end = mempcpy(end, text, length);
			text += length;
		}
	}
	return end;
}

static char *escape(const char *text, bool for_terminal)
{
	char *copy = allocated(malloc(strlen(text) * LONGEST_ESCAPE + 1));
	size_t plain = copy_plain(copy, text);

	*put_escapes(copy + plain, text + plain, for_terminal) = '\0';
	return copy;
}

char *put_escaped(char *end, const char *text)
{
	size_t plain = copy_plain(end, text);

	return put_escapes(end + plain, text + plain, true);
}

char *put_json_escaped(char *end, const char *text)
{
	size_t plain = copy_plain(end, text);
	json_t *rest;
	char *quoted;

	end += plain;
	if (!text[plain])
		return end;
	rest = json_text(text + plain);
	quoted = allocated(json_dumps(rest, JSON_FLAGS));
	end = mempcpy(end, quoted + 1, strlen(quoted) - 2);
	free(quoted);
	json_decref(rest);
	return end;
}

char *escape_text(const char *text)
{
	return escape(text, true);
}

void print_text(FILE *file, const char *text)
{
	char *escaped = escape_text(text);

	fputs(escaped, file);
	free(escaped);
}

json_t *json_text(const char *text)
{
	char *valid = escape(text, false);
	json_t *string = allocated(json_string(valid));

	free(valid);
	return string;
}

json_t *json_hex(uint64_t value)
{
	return allocated(json_sprintf("0x%" PRIx64, value));
}

void print_json(FILE *file, json_t *value)
{
	json_dumpf(allocated(value), file, JSON_FLAGS);
	json_decref(value);
}

void print_json_line(FILE *file, json_t *value)
{
	print_json(file, value);
	fputc('\n', file);
}
