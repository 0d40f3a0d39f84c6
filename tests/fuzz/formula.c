// SPDX-License-Identifier: GPL-2.0
/* Formulas of derived events, against a second evaluator that works by recursion. */
#include <ctype.h>
#include <rawpmu.h>

#include "fuzz.h"
#include "lib/events/formula.h"

/* Short enough that no formula is refused for its length. */
#define LONGEST		100

static const uint64_t counts[] = { 1000003, 17, 0 };

struct reading {
	const char *at;
	bool is_valid;
};

static long double apply(char sign, long double left, long double right)
{
	if (sign == '/')
		return right ? left / right : 0;
	return sign == '*' ? left * right : sign == '+' ? left + right : left - right;
}

static long double take_digits(struct reading *reading, long double value, long double *scale)
{
	for (; isdigit((unsigned char)*reading->at); reading->at++) {
		value = value * 10 + (*reading->at - '0');
		*scale *= 10;
	}
	return value;
}

/* Such as N1, 64, 2.5 or "2.". */
static long double take_value(struct reading *reading)
{
	long double value, scale = 1;
	bool is_count = *reading->at == 'N' || *reading->at == 'n';

	reading->at += is_count;
	reading->is_valid &= !!isdigit((unsigned char)*reading->at);
	value = take_digits(reading, 0, &scale);
	if (is_count) {
		reading->is_valid &= value < (int)ARRAY_SIZE(counts);
		return reading->is_valid ? counts[(int)value] : 0;
	}
	if (*reading->at != '.')
		return value;
	reading->at++;
	scale = 1;
	value = take_digits(reading, value, &scale);
	return value / scale;
}

/* Takes the next character if it is one of these. */
static char take(struct reading *reading, const char *characters)
{
	reading->at += strspn(reading->at, " ");
	return *reading->at && strchr(characters, *reading->at) ? *reading->at++ : 0;
}

enum level { SUM, PRODUCT, FACTOR };

static long double take_infix(struct reading *reading, enum level level)
{
	long double value;
	char sign;

	if (level == FACTOR) {
		if (!take(reading, "("))
			return take_value(reading);
		value = take_infix(reading, SUM);
		reading->is_valid &= !!take(reading, ")");
		return value;
	}
	value = take_infix(reading, level + 1);
	while ((sign = take(reading, level == SUM ? "+-" : "*/")))
		value = apply(sign, value, take_infix(reading, level + 1));
	return value;
}

/* Takes words from the end, where an operator comes before its operands. */
static long double take_postfix(struct reading *reading, char **words, size_t *count)
{
	long double value;
	const char *word = *count ? words[--*count] : "";

	if (strlen(word) == 1 && strchr("+-*/", *word)) {
		value = take_postfix(reading, words, count);
		return apply(*word, take_postfix(reading, words, count), value);
	}
	reading->at = word;
	value = take_value(reading);
	reading->is_valid &= !*reading->at;
	return value;
}

static void compare(const char *derivation, const char *text, bool is_valid, long double expected)
{
	struct rawpmu_event event = { .nr_encodings = ARRAY_SIZE(counts) };
	bool is_refused = formula_from_papi(event.formula, derivation, text, ARRAY_SIZE(counts));
	int64_t value;

	for (unsigned int i = 0; i < ARRAY_SIZE(counts); i++)
		event.encodings[i].operand = i;
	if (is_refused) {
		require_cause();
		require(!is_valid || strlen(text) > LONGEST, "%s", rawpmu_error());
		return;
	}
	require(is_valid, "'%s' is no formula, but is taken as '%s'", text, event.formula);
	value = rawpmu_event_value(&event, counts);
	if (expected > INT64_MIN && expected < INT64_MAX)
		require(value == (int64_t)expected, "'%s' is %Lf, not %ld", text, expected, value);
	else
		require(value == (expected > 0 ? INT64_MAX : INT64_MIN), "'%s' wraps", text);
}

void fuzz_infix(struct input input)
{
	long double value;
	struct reading reading = { input.bytes, true };

	value = take_infix(&reading, SUM);
	compare("DERIVED_INFIX", input.bytes, reading.is_valid && !*reading.at, value);
}

void fuzz_postfix(struct input input)
{
	long double value;
	char **words = calloc(input.size + 1, sizeof(*words)), *copy = strdup(input.bytes), *rest;
	struct reading reading = { .is_valid = true };
	size_t count = 0;

	require(words && copy, "out of memory");
	while ((words[count] = strtok_r(count ? NULL : copy, "| ", &rest)))
		count++;
	value = take_postfix(&reading, words, &count);
	compare("DERIVED_POSTFIX", input.bytes, reading.is_valid && !count, value);
	free(words);
	free(copy);
}
