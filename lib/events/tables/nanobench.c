// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads the codes and lines of nanoBench's configuration files. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "core/failure.h"
#include "events/cpu/selector.h"
#include "events/tables/nanobench.h"
#include "events/text/text.h"
#include "number.h"
#include "rawpmu.h"

#define BLANKS		" \t\r\n"
#define HEX_DIGITS	"0123456789abcdefABCDEF"
#define LAST_COUNTER	31

static const struct {
	const char *word, *field;
} flags[] = {
	{ "EDG", "edge" },
	{ "INV", "inv" },
	{ "AnyT", "any" },
};

static const struct {
	const char *word;
	enum rawpmu_event_extra extra;
	uint8_t offcore;
	uint64_t limit;
} registers[] = {
	{ "MSR_RSP0", RAWPMU_EVENT_OFFCORE, 1, UINT64_MAX },
	{ "MSR_RSP1", RAWPMU_EVENT_OFFCORE, 2, UINT64_MAX },
	{ "MSR_PF", RAWPMU_EVENT_FRONTEND, 0, 0xffffff },
	{ "MSR_3F6H", RAWPMU_EVENT_LDLAT, 0, 0xffff },
};

/* The length of the hexadecimal number at the start, or 0. */
static size_t hex_length(const char *text)
{
	size_t prefix = number_has_0x(text) ? 2 : 0;

	return prefix + strspn(text + prefix, HEX_DIGITS);
}

bool nanobench_is_code(const char *text)
{
	size_t event = hex_length(text), umask;

	if (!event || text[event] != '.')
		return false;
	umask = hex_length(text + event + 1);
	return umask && strchr("." BLANKS, text[event + 1 + umask]);
}

bool nanobench_is_file(const char *text)
{
	for (text += strspn(text, BLANKS); *text == '#'; text += strspn(text, BLANKS))
		text += strcspn(text, "\n");
	return nanobench_is_code(text);
}

static int read_hex_field(enum vendor vendor, const char *field, const char *digits,
			  uint64_t *config)
{
	char value[RAWPMU_EVENT_NAME_SIZE + 2];

	snprintf(value, sizeof(value), "%s%s", number_has_0x(digits) ? "" : "0x", digits);
	return selector_set(vendor, config, field, value);
}

/* To nanoBench, 010 is 8. Neither reading of it would be safe. */
static int read_number(const char *word, const char *value, uint64_t limit, uint64_t *number)
{
	if (text_parse_value(word, value, limit, number))
		return -1;
	if (*value == '0' && !number_has_0x(value) && *number > 7)
		return rawpmu_fail(EINVAL, "nanoBench reads %s=%s as octal: leave the 0 out", word,
				   value);
	return 0;
}

static int read_register(enum vendor vendor, size_t i, const char *value,
			 struct nanobench_code *code)
{
	uint64_t number;

	if (vendor == VENDOR_AMD)
		return rawpmu_fail(EINVAL, "%s is Intel's, and this CPU lacks it",
				   registers[i].word);
	if (read_number(registers[i].word, value, registers[i].limit, &number))
		return -1;
	/* nanoBench does not write a 0. */
	if (!number)
		return 0;
	if (code->extra)
		return rawpmu_fail(EINVAL, "%s is a second extra register, and an event reads one",
				   registers[i].word);
	code->config1 = number;
	code->extra = registers[i].extra;
	code->offcore = registers[i].offcore;
	return 0;
}

static int read_option(enum vendor vendor, char *value, struct nanobench_code *code)
{
	const char *word = strsep(&value, "=");
	uint64_t number;

	/* It keeps nanoBench's events from sharing an extra register. The module sees to that. */
	if (!value && !strcasecmp(word, "TakenAlone"))
		return 0;
	for (size_t i = 0; !value && i < ARRAY_SIZE(flags); i++)
		if (!strcasecmp(word, flags[i].word))
			return selector_set(vendor, &code->config, flags[i].field, "1");
	for (size_t i = 0; value && i < ARRAY_SIZE(registers); i++)
		if (!strcasecmp(word, registers[i].word))
			return read_register(vendor, i, value, code);
	if (value && !strcasecmp(word, "CMSK")) {
		if (read_number("CMSK", value, UINT8_MAX, &number))
			return -1;
		selector_put(&code->config, SELECTOR_CMASK, number);
		return 0;
	}
	if (value && !strcasecmp(word, "CTR")) {
		if (read_number("CTR", value, LAST_COUNTER, &number))
			return -1;
		code->general = 1U << number;
		return 0;
	}
	return rawpmu_fail(EINVAL,
			   "'%.40s%s' is none of CMSK=, EDG, INV, AnyT, CTR=, TakenAlone, MSR_RSP0=, MSR_RSP1=, MSR_PF= and MSR_3F6H=",
			   word, value ? "=" : "");
}

int nanobench_parse_code(enum vendor vendor, const char *text, struct nanobench_code *code)
{
	char copy[RAWPMU_EVENT_NAME_SIZE], *rest = copy;

	*code = (struct nanobench_code){};
	if (vendor == VENDOR_ARM || vendor == VENDOR_IBM)
		return rawpmu_fail(EINVAL, "nanoBench's codes are for x86");
	if (!nanobench_is_code(text))
		return rawpmu_fail(EINVAL,
				   "'%.40s' does not start with a hexadecimal event and unit mask, as 0E.01 does",
				   text);
	if (snprintf(copy, sizeof(copy), "%s", text) >= (int)sizeof(copy))
		return rawpmu_fail(EINVAL, "the code is longer than %zu characters",
				   sizeof(copy) - 1);
	if (read_hex_field(vendor, "event", strsep(&rest, "."), &code->config) ||
	    read_hex_field(vendor, "umask", strsep(&rest, "."), &code->config))
		return -1;
	while (rest)
		if (read_option(vendor, strsep(&rest, "."), code))
			return -1;
	return 0;
}

static int read_line(enum vendor vendor, char *text, struct nanobench_line *line)
{
	const char *code = strsep(&text, BLANKS);

	line->name = text ? text_trim(text) : code;
	if (nanobench_parse_code(vendor, code, &line->code))
		return -1;
	if (strlen(line->name) >= RAWPMU_EVENT_NAME_SIZE)
		return rawpmu_fail(EINVAL, "the name is longer than %d characters",
				   RAWPMU_EVENT_NAME_SIZE - 1);
	/* Or else lines that end in a bare CR would pass as one long name. */
	if (strchr(line->name, '\r'))
		return rawpmu_fail(EINVAL, "it has a CR without a line feed: save it with LF or CRLF");
	return 0;
}

int nanobench_each_line(enum vendor vendor, const char *path, char *text,
			int (*take)(const struct nanobench_line *line, void *arg), void *arg)
{
	struct nanobench_line line = { .comment = "" };

	for (unsigned int number = 1; text; number++) {
		char *trimmed = text_trim(strsep(&text, "\n"));

		if (*trimmed == '#') {
			line.comment = text_trim(trimmed + 1);
			continue;
		}
		if (*trimmed && (read_line(vendor, trimmed, &line) || take(&line, arg)))
			return rawpmu_fail(errno, "%s:%u: %s", path, number, rawpmu_error());
		line.comment = "";
	}
	return 0;
}
