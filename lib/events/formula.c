// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/failure.h"
#include "formula.h"

#define DIGITS		"0123456789"
#define OPERATORS	"+-*/"
#define MAX_WORDS	(RAWPMU_EVENT_FORMULA_SIZE / 2)

/* long double holds any 64-bit count exactly. */
static long double calculate(char sign, long double left, long double right)
{
	switch (sign) {
	case '+':
		return left + right;
	case '-':
		return left - right;
	case '*':
		return left * right;
	default:
		return right ? left / right : 0;
	}
}

/* Not strtold(), whose decimal point depends on the locale. */
static const char *read_constant(const char *word, long double *value)
{
	long double scale = 1;

	for (*value = 0; *word >= '0' && *word <= '9'; word++)
		*value = *value * 10 + (*word - '0');
	if (*word == '.') {
		for (word++; *word >= '0' && *word <= '9'; word++) {
			*value = *value * 10 + (*word - '0');
			scale *= 10;
		}
	}
	*value /= scale;
	return word;
}

static bool evaluate(const char *word, const long double *operands, unsigned int nr_operands,
		     long double *result)
{
	long double stack[MAX_WORDS], number;
	unsigned int depth = 0;

	while (*word) {
		if (strchr(OPERATORS, *word) && depth >= 2) {
			depth--;
			stack[depth - 1] = calculate(*word++, stack[depth - 1], stack[depth]);
		} else {
			bool is_operand = *word == 'N' || *word == 'n';
			size_t digits = strspn(word + is_operand, DIGITS);

			if (!digits || (is_operand && word[1 + digits] == '.') ||
			    depth == MAX_WORDS)
				return false;
			word = read_constant(word + is_operand, &number);
			if (is_operand && number >= nr_operands)
				return false;
			stack[depth++] = is_operand ? operands[(unsigned int)number] : number;
		}
		if (*word && *word++ != ' ')
			return false;
	}
	if (depth == 1)
		*result = stack[0];
	return depth == 1;
}

int64_t rawpmu_event_value(const struct rawpmu_event *event, const uint64_t *counts)
{
	long double operands[FORMULA_MAX_OPERANDS] = {}, value = 0;

	for (unsigned int i = 0; i < event->nr_encodings; i++)
		operands[event->encodings[i].operand] += counts[i];
	evaluate(*event->formula ? event->formula : "N0", operands, FORMULA_MAX_OPERANDS, &value);
	if (value >= INT64_MAX)
		return INT64_MAX;
	return value > INT64_MIN ? (int64_t)value : INT64_MIN;
}

/* A formula that does not fit ends up one character too long. */
struct output {
	char text[RAWPMU_EVENT_FORMULA_SIZE + 1];
};

static void put_word(struct output *out, const char *word, size_t length)
{
	size_t used = strlen(out->text);

	snprintf(out->text + used, sizeof(out->text) - used, "%s%.*s", used ? " " : "", (int)length,
		 word);
}

static void put_chain(struct output *out, char sign, unsigned int nr_operands)
{
	put_word(out, "N0", 2);
	for (unsigned int i = 1; i < nr_operands; i++) {
		char words[16];

		put_word(out, words, snprintf(words, sizeof(words), "N%u %c", i, sign));
	}
}

static void put_postfix(struct output *out, const char *text)
{
	while (*(text += strspn(text, "| "))) {
		put_word(out, text, strcspn(text, "| "));
		text += strcspn(text, "| ");
	}
}

static int precedence(char sign)
{
	return sign == '(' ? 0 : strchr("*/", sign) ? 2 : 1;
}

/* Whether values and operators alternate, with parentheses only around values. */
static bool is_infix(const char *text)
{
	bool after_value = false;
	int depth = 0;

	while (*(text += strspn(text, " "))) {
		size_t length = strcspn(text, OPERATORS "() ");

		depth += (*text == '(') - (*text == ')');
		if (after_value == (length || *text == '(') || depth < 0)
			return false;
		after_value = length || *text == ')';
		text += length ?: 1;
	}
	return after_value && !depth;
}

/* The shunting yard. Text that it cannot take leaves no formula, which fails the check. */
static void put_infix(struct output *out, const char *text)
{
	char waiting[RAWPMU_EVENT_FORMULA_SIZE];
	size_t depth = 0;

	if (!is_infix(text))
		return;
	while (*(text += strspn(text, " ")) && depth < sizeof(waiting)) {
		size_t length = strcspn(text, OPERATORS "() ");

		if (length) {
			put_word(out, text, length);
			text += length;
			continue;
		}
		while (*text != '(' && depth && precedence(waiting[depth - 1]) >= precedence(*text))
			put_word(out, &waiting[--depth], 1);
		if (*text == ')' && depth)
			depth--;
		else
			waiting[depth++] = *text;
		text++;
	}
	while (depth)
		put_word(out, &waiting[--depth], 1);
}

int formula_from_papi(char formula[RAWPMU_EVENT_FORMULA_SIZE], const char *derivation,
		      const char *expression, unsigned int nr_operands)
{
	long double operands[FORMULA_MAX_OPERANDS] = {}, value;
	struct output out = {};

	*formula = '\0';
	if (!nr_operands || nr_operands > FORMULA_MAX_OPERANDS)
		return rawpmu_fail(EINVAL, "a preset has 1 to %d events, not %u",
				   FORMULA_MAX_OPERANDS, nr_operands);
	/* In a compound, the other events only tag what the first one counts. */
	if (!strcasecmp(derivation, "NOT_DERIVED") && nr_operands == 1)
		return 0;
	if (!strcasecmp(derivation, "NOT_DERIVED") || !strcasecmp(derivation, "DERIVED_CMPD"))
		put_word(&out, "N0", 2);
	else if (!strcasecmp(derivation, "DERIVED_ADD"))
		put_chain(&out, '+', nr_operands);
	else if (!strcasecmp(derivation, "DERIVED_SUB"))
		put_chain(&out, '-', nr_operands);
	else if (!strcasecmp(derivation, "DERIVED_POSTFIX"))
		put_postfix(&out, expression);
	else if (!strcasecmp(derivation, "DERIVED_INFIX"))
		put_infix(&out, expression);
	else
		return rawpmu_fail(EINVAL,
				   "'%.64s' is not NOT_DERIVED or DERIVED_ADD, _SUB, _POSTFIX, _INFIX or _CMPD",
				   derivation);
	if (strlen(out.text) >= RAWPMU_EVENT_FORMULA_SIZE)
		return rawpmu_fail(EINVAL, "the formula is longer than %d characters",
				   RAWPMU_EVENT_FORMULA_SIZE - 1);
	if (!evaluate(out.text, operands, nr_operands, &value))
		return rawpmu_fail(EINVAL, "'%.100s' is not a formula of N0 to N%u", expression,
				   nr_operands - 1);
	memcpy(formula, out.text, RAWPMU_EVENT_FORMULA_SIZE);
	return 0;
}
