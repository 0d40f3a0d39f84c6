/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names and fields of registers, mostly as the vendors' manuals spell them. */
#ifndef RAWPMU_CORE_MSR_NAMES_ROWS_H
#define RAWPMU_CORE_MSR_NAMES_ROWS_H

#include "rawpmu-msr.h"

/* One register, or a row of them whose number stands between name and suffix. */
struct msr_row {
	const char *name;
	uint32_t first;
	const struct rawpmu_msr_field *fields;	/* may be NULL */
	uint32_t count;
	uint32_t stride;
	const char *suffix;
	const struct msr_row *more;		/* in a table's last row: a further table, or NULL */
};

#define BIT_FIELD(name, bit)		{ name, bit, bit }
#define ROW(...)			{ __VA_ARGS__, NULL }
#define ONE(name, address, fields)	ROW(name, address, fields, 1, 1, NULL)

/* Of two names for one address, the first is shown. A row without a name ends a table. */
extern const struct msr_row msr_pmu_rows[], msr_power_rows[];

#endif
