// SPDX-License-Identifier: LGPL-2.1-or-later
/* Evaluates the formulas of derived events. */
#include <string.h>

#include "events/values/formula.h"

#define DIGITS		"0123456789"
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

bool formula_evaluate(const char *formula, const long double *operands, unsigned int nr_operands,
		      long double *result)
{
	long double stack[MAX_WORDS], number;
	const char *word = formula;
	unsigned int depth = 0;

	while (*word) {
		if (strchr(FORMULA_OPERATORS, *word) && depth >= 2) {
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
	formula_evaluate(*event->formula ? event->formula : "N0", operands, FORMULA_MAX_OPERANDS,
			 &value);
	if (value >= INT64_MAX)
		return INT64_MAX;
	return value > INT64_MIN ? (int64_t)value : INT64_MIN;
}
