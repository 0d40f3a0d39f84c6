// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "seeded.h"

unsigned long number_from(const char *variable, unsigned long otherwise)
{
	const char *text = getenv(variable);
	unsigned long number;
	char *end;

	if (!text)
		return otherwise;
	number = strtoul(text, &end, 0);
	require(*text && !*end, "%s=%s is not a number", variable, text);
	return number;
}

uint64_t any_bits(void)
{
	static bool is_seeded;
	uint64_t high;

	if (!is_seeded)
		srand48((long)number_from("SEED", 1));
	is_seeded = true;
	high = (uint32_t)mrand48();
	return high << 32 | (uint32_t)mrand48();
}

/* The generator's lowest bits have a short period. */
uint64_t any_below(uint64_t limit)
{
	return (any_bits() >> 12) % limit;
}

bool one_in(unsigned int chances)
{
	return !any_below(chances);
}

uint64_t any_awkward_number(void)
{
	uint64_t power = 1ULL << any_below(one_in(2) ? 14 : 64);

	switch (any_below(5)) {
	case 0:
		return any_below(5);
	case 1:
		return -any_below(5);
	case 2:
		return power;
	case 3:
		return power - 1 + any_below(3);
	default:
		return any_bits();
	}
}
