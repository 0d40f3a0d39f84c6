/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names and fields of registers, mostly as Intel's and AMD's manuals spell them. */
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
};

#define BIT_FIELD(name, bit)		{ name, bit, bit }
#define ONE(name, address, fields)	{ name, address, fields, 1, 1, NULL }

/* Of two names for one address, the first is shown. A row without a name ends the second table. */
extern const struct msr_row msr_pmu_rows[], msr_power_rows[];
extern const struct msr_row *const msr_pmu_rows_end;

#endif
