// SPDX-License-Identifier: GPL-2.0
/* Writes a value as one name from a table, or as a set of flags. */
#include "common/numbers.h"
#include "constants/constants.h"

unsigned int constants_family = 1U << RAWPMU_ABI_NATIVE;

const struct constant *find_constant(const struct constant *table, uint32_t value)
{
	for (; table->length; table++) {
		if (table->value == value && !(table->absent & constants_family))
			return table;
	}
	return NULL;
}

char *put_choice(char *text, const struct constant *table, int value)
{
	const struct constant *found = find_constant(table, value);

	return found ? put_constant(text, found) : put_signed(text, value);
}

char *put_hex_choice(char *text, const struct constant *table, uint32_t value)
{
	const struct constant *found = find_constant(table, value);

	return found ? put_constant(text, found) : put_hex_or_zero(text, value);
}

static char *put_flags(char *text, const char *start, const struct constant *table, uint64_t value)
{
	for (; value && table->length; table++) {
		if (!table->value || (value & table->value) != table->value ||
		    table->absent & constants_family)
			continue;
		if (text != start)
			*text++ = '|';
		text = put_constant(text, table);
		value &= ~(uint64_t)table->value;
	}
	if (value && text != start)
		*text++ = '|';
	return value ? put_hex(text, value) : text;
}

char *put_more_flags(char *text, const struct constant *table, uint64_t value)
{
	return put_flags(text, NULL, table, value);
}

char *put_flag_set(char *text, const struct constant *table, uint64_t value)
{
	if (value)
		return put_flags(text, text, table, value);
	return table->value ? put_unsigned(text, 0) : put_constant(text, table);
}
