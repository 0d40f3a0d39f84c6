// SPDX-License-Identifier: LGPL-2.1-or-later
/* Evaluates the formulas of derived events and of metrics. */
#include <math.h>
#include <string.h>

#include "events/values/formula.h"

#define BINARY_OPERATORS	FORMULA_OPERATORS "<>&|^%dmM"
#define MAX_DEPTH		256
#define MAX_EXPONENT		999

/* An operand that decides the result alone does so even beside a NaN. */
static long double calculate_logic(char sign, long double left, long double right)
{
	if (sign == '&' && (!left || !right))
		return 0;
	if (sign == '|' && ((left && !isnan(left)) || (right && !isnan(right))))
		return 1;
	if (isnan(left) || isnan(right))
		return NAN;
	if (sign == '<' || sign == '>')
		return sign == '<' ? left < right : left > right;
	return sign == '^' ? !left != !right : sign == '&';
}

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
	case '/':
		return right ? left / right : 0;
	case FORMULA_DIVIDE:
		return right ? left / right : NAN;
	case FORMULA_MIN:
		return left < right ? left : right;
	case FORMULA_MAX:
		return left > right ? left : right;
	case '%':
		if (left > INT64_MIN && left < INT64_MAX && right > INT64_MIN && right < INT64_MAX &&
		    (int64_t)right)
			return (int64_t)left % (int64_t)right;
		return NAN;
	default:
		return calculate_logic(sign, left, right);
	}
}

static bool is_digit(char character)
{
	return character >= '0' && character <= '9';
}

static const char *read_digits(const char *text, long double *value)
{
	for (; is_digit(*text); text++)
		*value = *value * 10 + (*text - '0');
	return text;
}

/* Not strtold(), whose decimal point depends on the locale. */
const char *formula_read_number(const char *text, long double *value)
{
	long double exponent = 0, scale = 1;
	const char *end, *fraction;
	long power = 0;

	*value = 0;
	if (!is_digit(text[*text == '.']))
		return text;
	end = read_digits(text, value);
	if (*end == '.') {
		fraction = end + 1;
		end = read_digits(fraction, value);
		power = fraction - end;
	}
	if ((*end == 'e' || *end == 'E') && is_digit(end[1 + (end[1] == '-')])) {
		int sign = end[1] == '-' ? -1 : 1;

		end = read_digits(end + 1 + (sign < 0), &exponent);
		power += sign * (exponent < MAX_EXPONENT ? (long)exponent : MAX_EXPONENT);
	}
	for (long i = power < 0 ? -power : power; i; i--)
		scale *= 10;
	*value = power < 0 ? *value / scale : *value * scale;
	return end;
}

/* Returns the word's end, or NULL if it is no value. */
static const char *read_value(const char *word, const long double *operands,
			      unsigned int nr_operands, long double *value)
{
	bool is_operand = *word == 'N' || *word == 'n';
	const char *end;

	*value = 0;
	word += is_operand;
	end = is_operand ? read_digits(word, value) : formula_read_number(word, value);
	if (end == word || (is_operand && *value >= nr_operands))
		return NULL;
	if (is_operand)
		*value = operands[(unsigned int)*value];
	return end;
}

bool formula_evaluate(const char *formula, const long double *operands, unsigned int nr_operands,
		      long double *result)
{
	long double stack[MAX_DEPTH];
	const char *word = formula;
	unsigned int depth = 0;

	while (*word) {
		if (*word == FORMULA_CHOOSE && depth >= 3) {
			depth -= 2;
			stack[depth - 1] = stack[depth] ? stack[depth - 1] : stack[depth + 1];
			word++;
		} else if (strchr(BINARY_OPERATORS, *word) && depth >= 2) {
			depth--;
			stack[depth - 1] = calculate(*word++, stack[depth - 1], stack[depth]);
		} else if (depth < MAX_DEPTH) {
			word = read_value(word, operands, nr_operands, &stack[depth++]);
		} else {
			return false;
		}
		if (!word || (*word && *word++ != ' '))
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
