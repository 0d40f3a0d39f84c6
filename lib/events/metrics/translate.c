// SPDX-License-Identifier: LGPL-2.1-or-later
/* A recursive descent through perf's syntax, which writes postfix as it goes. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "array-size.h"
#include "events/metrics/operand.h"
#include "events/metrics/translate.h"
#include "events/text/text.h"
#include "events/values/formula.h"

/* perf's largest metric is far below both. They end a circle of metrics too. */
#define MAX_NESTING	100
#define MAX_WORDS	250000

#define NAME_CHARACTERS	TEXT_WORD_CHARACTERS ":@?"

/* From the loosest to the tightest. */
static const char *const levels[] = { "|", "^", "&", "<>", "+-", "*/%" };

static const struct {
	const char *name;
	char sign;
} functions[] = {
	{ "min", FORMULA_MIN },
	{ "max", FORMULA_MAX },
	{ "d_ratio", '/' },
};

struct parser {
	const struct metric_place *place;
	struct translation *out;
	size_t length, capacity;	/* of out->postfix */
	const struct definition *definition;
	const char *next;		/* in its formula */
	unsigned int nesting, nr_words;
};

static int parse_choice(struct parser *parser);

static int fail_syntax(const struct parser *parser, const char *expected)
{
	if (!*parser->next)
		return rawpmu_fail(EINVAL, "the formula of %.100s lacks %s at its end",
				   parser->definition->name, expected);
	return rawpmu_fail(EINVAL, "the formula of %.100s lacks %s before '%.40s'",
			   parser->definition->name, expected, parser->next);
}

static int fail_size(void)
{
	return rawpmu_fail(EINVAL, "its formula is too large, or uses itself");
}

/* Each word ends in a space. */
__attribute__((__format__(printf, 2, 3)))
static int put(struct parser *parser, const char *format, ...)
{
	va_list args;

	if (++parser->nr_words > MAX_WORDS)
		return fail_size();
	if (parser->capacity - parser->length < 2UL * RAWPMU_EVENT_NAME_SIZE) {
		char *larger = realloc(parser->out->postfix, 2 * parser->capacity + BUFSIZ);

		if (!larger)
			return rawpmu_fail(ENOMEM, "cannot hold the metrics: %m");
		parser->out->postfix = larger;
		parser->capacity = 2 * parser->capacity + BUFSIZ;
	}
	va_start(args, format);
	parser->length += vsnprintf(parser->out->postfix + parser->length,
				    parser->capacity - parser->length, format, args);
	va_end(args);
	return 0;
}

static int put_symbol(struct parser *parser, const char *name)
{
	struct translation *out = parser->out;
	unsigned int i = 0;

	while (i < out->nr_symbols && strcasecmp(out->symbols[i], name) != 0)
		i++;
	if (i == MAX_SYMBOLS)
		return fail_size();
	if (i == out->nr_symbols) {
		out->symbols[i] = strdup(name);
		if (!out->symbols[i])
			return rawpmu_fail(ENOMEM, "cannot hold the metrics: %m");
		out->nr_symbols++;
	}
	return put(parser, "N%u ", i);
}

static char peek(struct parser *parser)
{
	parser->next += strspn(parser->next, " \t\r\n");
	return *parser->next;
}

static bool take(struct parser *parser, char sign)
{
	return peek(parser) == sign && ++parser->next;
}

static int expect(struct parser *parser, char sign)
{
	return take(parser, sign) ? 0 : fail_syntax(parser, (char []){ '\'', sign, '\'', '\0' });
}

/* A backslash makes any character a part of a name. In an event's terms, = needs none. */
static const char *end_of_name(const char *name)
{
	const char *end = name;

	for (;;) {
		end += strspn(end, NAME_CHARACTERS);
		if (*end == '=' && memchr(name, '@', end - name))
			end++;
		else if (*end == '\\' && end[1])
			end += end[1] == '\\' ? 1 : 2;
		else
			return end;
	}
}

static bool take_keyword(struct parser *parser, const char *keyword)
{
	size_t length = strlen(keyword);

	if (!peek(parser) || strncmp(parser->next, keyword, length) != 0 ||
	    end_of_name(parser->next) != parser->next + length)
		return false;
	parser->next += length;
	return true;
}

/* A formula has @ for the slashes of an event, since a slash divides. */
static int take_name(struct parser *parser, char name[RAWPMU_EVENT_NAME_SIZE])
{
	bool is_literal = peek(parser) == '#';
	const char *end = end_of_name(parser->next + is_literal);
	size_t length = 0;

	if (end == parser->next + is_literal)
		return fail_syntax(parser, "a number or a name");
	if (end - parser->next >= RAWPMU_EVENT_NAME_SIZE)
		return rawpmu_fail(EINVAL, "the name '%.40s' is too long", parser->next);
	for (; parser->next < end; parser->next++)
		if (*parser->next != '\\')
			name[length++] = (char)(*parser->next == '@' ? '/' : *parser->next);
	name[length] = '\0';
	return 0;
}

static int parse_definition(struct parser *parser, const struct definition *definition)
{
	const struct definition *outer = parser->definition;
	const char *next = parser->next;

	parser->definition = definition;
	parser->next = definition->formula;
	if (parse_choice(parser))
		return -1;
	if (peek(parser))
		return fail_syntax(parser, "an operator");
	parser->definition = outer;
	parser->next = next;
	return 0;
}

static int parse_call(struct parser *parser, const char *function)
{
	char name[RAWPMU_EVENT_NAME_SIZE], call[RAWPMU_EVENT_NAME_SIZE];
	const struct metric_place *place = parser->place;

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (!strcmp(function, functions[i].name))
			return parse_choice(parser) ?: expect(parser, ',') ?: parse_choice(parser) ?:
			       expect(parser, ')') ?: put(parser, "%c ", functions[i].sign);
	if (take_name(parser, name) || expect(parser, ')'))
		return -1;
	if (!strcmp(function, "has_event"))
		return put(parser, "%d ", operand_exists(place->definitions->catalog, place->core, name));
	if (!strcmp(function, "strcmp_cpuid_str"))
		return put(parser, "%d ", cpu_is_at_least(&place->definitions->catalog->cpu,
							  strtoul(name, NULL, 16)));
	/* The other functions ask about uncore PMUs. */
	snprintf(call, sizeof(call), "#%.40s(%.100s)", function, name);
	return put_symbol(parser, call);
}

static int parse_name(struct parser *parser)
{
	const struct metric_place *place = parser->place;
	char name[RAWPMU_EVENT_NAME_SIZE] = "";
	const struct definition *metric;
	int64_t value;

	if (take_name(parser, name))
		return -1;
	if (*name == '#') {
		value = machine_literal(place->machine, name + 1);
		return value < 0 ? put_symbol(parser, name) : put(parser, "%" PRId64 " ", value);
	}
	if (take(parser, '('))
		return parse_call(parser, name);
	if (!strcmp(name, "NaN"))
		return put(parser, "0 0 %c ", FORMULA_DIVIDE);
	metric = definitions_find(place->definitions, name, place->core);
	/* A metric may have the name of the event that it shows. */
	if (metric && metric != parser->definition)
		return parse_definition(parser, metric);
	return put_symbol(parser, name);
}

static int parse_value(struct parser *parser)
{
	long double number;
	bool negative = false;
	const char *end;
	int failed;

	while (take(parser, '-'))
		negative = !negative;
	if (negative && put(parser, "0 "))
		return -1;
	end = formula_read_number(parser->next, &number);
	if (take(parser, '(')) {
		failed = parse_choice(parser) ?: expect(parser, ')');
	} else if (end > parser->next && end >= end_of_name(parser->next) &&
		   end - parser->next < RAWPMU_EVENT_NAME_SIZE) {
		failed = put(parser, "%.*s ", (int)(end - parser->next), parser->next);
		parser->next = end;
	} else {
		failed = parse_name(parser);
	}
	return failed ?: negative ? put(parser, "- ") : 0;
}

static int parse_level(struct parser *parser, size_t level)
{
	if (level == ARRAY_SIZE(levels))
		return parse_value(parser);
	if (parse_level(parser, level + 1))
		return -1;
	while (peek(parser) && strchr(levels[level], *parser->next)) {
		char sign = *parser->next++;
		/* Intel also has >= and <=, which are the opposites of < and >. */
		bool or_equal = strchr("<>", sign) && take(parser, '=');

		if (parse_level(parser, level + 1))
			return -1;
		if (or_equal ? put(parser, "%c 1 ^ ", sign == '<' ? '>' : '<') :
			       put(parser, "%c ", sign == '/' ? FORMULA_DIVIDE : sign))
			return -1;
	}
	return 0;
}

/* After "A if". If the condition needs no event, only one branch is kept, with its events. */
static int parse_branches(struct parser *parser, size_t first)
{
	long double value;
	size_t condition = parser->length, second;
	bool is_known;

	if (parse_level(parser, 0))
		return -1;
	is_known = formula_evaluate(parser->out->postfix + condition, NULL, 0, &value);
	if (is_known)
		parser->length = value ? condition : first;
	second = parser->length;
	if (!take_keyword(parser, "else"))
		return fail_syntax(parser, "'else'");
	if (parse_choice(parser))
		return -1;
	if (!is_known)
		return put(parser, "%c ", FORMULA_CHOOSE);
	if (value)
		parser->length = second;
	parser->out->postfix[parser->length] = '\0';
	return 0;
}

static int parse_choice(struct parser *parser)
{
	size_t first = parser->length;

	if (++parser->nesting > MAX_NESTING)
		return fail_size();
	if (parse_level(parser, 0) || (take_keyword(parser, "if") && parse_branches(parser, first)))
		return -1;
	parser->nesting--;
	return 0;
}

int translate(const struct metric_place *place, const struct definition *definition,
	      struct translation *translation)
{
	static const long double zeros[MAX_SYMBOLS];
	long double value;
	struct parser parser = { .place = place, .out = translation };

	translation->postfix = NULL;
	translation->nr_symbols = 0;
	if (parse_definition(&parser, definition))
		return -1;
	return formula_evaluate(translation->postfix, zeros, MAX_SYMBOLS, &value) ? 0 : fail_size();
}

void translation_free(struct translation *translation)
{
	free(translation->postfix);
	while (translation->nr_symbols)
		free(translation->symbols[--translation->nr_symbols]);
}
