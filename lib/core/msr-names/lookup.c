// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds registers by name and by address. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "core/failure.h"
#include "rows.h"

static const struct rawpmu_msr_field no_fields[] = { {} };

static const struct msr_row *next_row(const struct msr_row *row)
{
	return row[1].more ?: row + 1;
}

static char *spell(const struct msr_row *row, uint32_t index, char name[RAWPMU_MSR_NAME_SIZE])
{
	if (row->suffix)
		snprintf(name, RAWPMU_MSR_NAME_SIZE, "%s%u%s", row->name, index, row->suffix);
	else
		snprintf(name, RAWPMU_MSR_NAME_SIZE, "%s", row->name);
	return name;
}

static const char *without(const char *prefix, const char *name)
{
	return strncasecmp(name, prefix, strlen(prefix)) ? name : name + strlen(prefix);
}

static const char *stem(const char *name)
{
	return without("IA32_", without("MSR_", name));
}

int rawpmu_msr_address(const char *name, uint32_t *address)
{
	char known[RAWPMU_MSR_NAME_SIZE];

	for (const struct msr_row *row = msr_pmu_rows; row->name; row = next_row(row)) {
		for (uint32_t i = 0; i < row->count; i++) {
			if (!strcasecmp(stem(name), stem(spell(row, i, known)))) {
				*address = row->first + i * row->stride;
				return 0;
			}
		}
	}
	return rawpmu_fail(ENOENT, "no register is named '%s'", name);
}

static const struct msr_row *row_of(uint32_t address, uint32_t *index)
{
	for (const struct msr_row *row = msr_pmu_rows; row->name; row = next_row(row)) {
		*index = (address - row->first) / row->stride;
		if (*index < row->count && address == row->first + *index * row->stride)
			return row;
	}
	return NULL;
}

char *rawpmu_msr_name(uint32_t address, char name[RAWPMU_MSR_NAME_SIZE])
{
	uint32_t index;
	const struct msr_row *row = row_of(address, &index);

	return row ? spell(row, index, name) : NULL;
}

const struct rawpmu_msr_field *rawpmu_msr_fields(uint32_t address)
{
	uint32_t index;
	const struct msr_row *row = row_of(address, &index);

	return row && row->fields ? row->fields : no_fields;
}

uint32_t rawpmu_msr_next_named(uint32_t address)
{
	uint32_t next = 0;

	for (const struct msr_row *row = msr_pmu_rows; row->name; row = next_row(row)) {
		for (uint32_t i = 0; i < row->count; i++) {
			uint32_t named = row->first + i * row->stride;

			if (named > address && (!next || named < next))
				next = named;
		}
	}
	return next;
}
