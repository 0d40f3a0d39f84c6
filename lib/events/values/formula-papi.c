// SPDX-License-Identifier: LGPL-2.1-or-later
/* Converts the derivations of PAPI's presets to our formulas. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "core/failure.h"
#include "events/values/formula-papi.h"

/* One byte longer than a formula, so that its length shows an overflow. */
struct output {
	char text[RAWPMU_EVENT_FORMULA_SIZE + 1];
};

static void put_word(struct output *out, const char *word, size_t length)
{
	size_t used = strlen(out->text);

	snprintf(out->text + used, sizeof(out->text) - used, "%s%.*s", used ? " " : "", (int)length,
		 word);
}

static void put_repeated(struct output *out, char sign, unsigned int nr_operands)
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
		size_t length = strcspn(text, FORMULA_OPERATORS "() ");

		depth += (*text == '(') - (*text == ')');
		if (after_value == (length || *text == '(') || depth < 0)
			return false;
		after_value = length || *text == ')';
		text += length ?: 1;
	}
	return after_value && !depth;
}

/* The shunting-yard algorithm. Malformed text gives no output, which the caller rejects. */
static void put_infix(struct output *out, const char *text)
{
	char stack[RAWPMU_EVENT_FORMULA_SIZE];
	size_t depth = 0;

	if (!is_infix(text))
		return;
	while (*(text += strspn(text, " ")) && depth < sizeof(stack)) {
		size_t length = strcspn(text, FORMULA_OPERATORS "() ");

		if (length) {
			put_word(out, text, length);
			text += length;
			continue;
		}
		while (*text != '(' && depth && precedence(stack[depth - 1]) >= precedence(*text))
			put_word(out, &stack[--depth], 1);
		if (*text == ')' && depth)
			depth--;
		else
			stack[depth++] = *text;
		text++;
	}
	while (depth)
		put_word(out, &stack[--depth], 1);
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
	if (!strcasecmp(derivation, "NOT_DERIVED") && nr_operands == 1)
		return 0;
	/* In a compound, the other events only tag what the first one counts. */
	if (!strcasecmp(derivation, "NOT_DERIVED") || !strcasecmp(derivation, "DERIVED_CMPD"))
		put_word(&out, "N0", 2);
	else if (!strcasecmp(derivation, "DERIVED_ADD"))
		put_repeated(&out, '+', nr_operands);
	else if (!strcasecmp(derivation, "DERIVED_SUB"))
		put_repeated(&out, '-', nr_operands);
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
	if (out.text[strspn(out.text, FORMULA_OPERATORS "Nn0123456789. ")] ||
	    !formula_evaluate(out.text, operands, nr_operands, &value))
		return rawpmu_fail(EINVAL, "'%.100s' is not a formula of N0 to N%u", expression,
				   nr_operands - 1);
	memcpy(formula, out.text, RAWPMU_EVENT_FORMULA_SIZE);
	return 0;
}
