// SPDX-License-Identifier: LGPL-2.1-or-later
/* The fields of an event selector, under perf's names. */
#include <errno.h>
#include <string.h>

#include "array-size.h"
#include "core/failure.h"
#include "events/cpu/selector.h"
#include "events/text/text.h"
#include "number.h"

#define INTEL	(1U << VENDOR_INTEL | 1U << VENDOR_OTHER)
#define AMD	(1U << VENDOR_AMD)

static const struct selector_field fields[] = {
	{ "event", 0xff, INTEL },
	{ "event", SELECTOR_AMD_EVENT, AMD },
	{ "event", 0xffff, 1U << VENDOR_ARM },
	{ "event", UINT64_MAX, 1U << VENDOR_IBM },
	{ "umask", SELECTOR_INTEL_UMASK, INTEL },
	{ "umask", 0xff00, AMD },
	{ "edge", SELECTOR_EDGE, INTEL | AMD },
	{ "pc", 1 << 19, INTEL },
	{ "any", SELECTOR_ANY_THREAD, INTEL },
	{ "inv", SELECTOR_INVERT, INTEL | AMD },
	{ "cmask", SELECTOR_CMASK, INTEL | AMD },
	{ "in_tx", 1ULL << 32, INTEL },
	{ "in_tx_cp", 1ULL << 33, INTEL },
	{ "eq", SELECTOR_EQUAL, INTEL },
};

const struct selector_field *selector_next(enum vendor vendor, const struct selector_field *field)
{
	for (field = field ? field + 1 : fields; field < fields + ARRAY_SIZE(fields); field++)
		if (field->vendors >> vendor & 1)
			return field;
	return NULL;
}

const struct selector_field *selector_field(enum vendor vendor, const char *name)
{
	const struct selector_field *field = NULL;

	while ((field = selector_next(vendor, field)))
		if (!strcmp(field->name, name))
			break;
	return field;
}

uint64_t selector_code_mask(enum vendor vendor)
{
	const struct selector_field *umask = selector_field(vendor, "umask");

	return selector_field(vendor, "event")->mask | (umask ? umask->mask : 0);
}

bool selector_put(uint64_t *config, uint64_t mask, uint64_t value)
{
	*config &= ~mask;
	for (; mask; mask &= mask - 1, value >>= 1)
		if (value & 1)
			*config |= mask & -mask;
	return !value;
}

uint64_t selector_get(uint64_t config, uint64_t mask)
{
	uint64_t value = 0;

	for (uint64_t bit = 1; mask; mask &= mask - 1, bit <<= 1)
		if (config & mask & -mask)
			value |= bit;
	return value;
}

int selector_set(enum vendor vendor, uint64_t *config, const char *name, const char *value)
{
	const struct selector_field *field = selector_field(vendor, name);
	uint64_t number;

	if (!field)
		return rawpmu_fail(EINVAL, "this CPU's selector has no field '%s'", name);
	if (text_parse_value(name, value, selector_get(UINT64_MAX, field->mask), &number))
		return -1;
	selector_put(config, field->mask, number);
	return 0;
}

bool selector_parse_raw(const char *name, uint64_t *config)
{
	return (*name == 'r' || *name == 'R') && !number_parse(name + 1, NUMBER_HEX, config, NULL);
}
