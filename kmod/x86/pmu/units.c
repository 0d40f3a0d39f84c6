// SPDX-License-Identifier: GPL-2.0
/* The units of x86's registers, as pmu.h numbers them. */
#include <linux/kernel.h>

#include "pmu.h"

void rawpmu_arch_unit_name(u64 unit, char *name, size_t size)
{
	unsigned int bit = __ffs64(unit);

	if (unit < RAWPMU_UNIT_COUNTER(RAWPMU_FIRST_FIXED))
		snprintf(name, size, "counter %u", bit);
	else if (unit & RAWPMU_UNITS_FIXED)
		snprintf(name, size, "fixed counter %u", bit - RAWPMU_FIRST_FIXED);
	else if (unit < RAWPMU_UNIT_EXTRA(RAWPMU_REG_FRONTEND))
		snprintf(name, size, "offcore register %u", bit - RAWPMU_FIRST_EXTRA);
	else if (unit == RAWPMU_UNIT_EXTRA(RAWPMU_REG_FRONTEND))
		strscpy(name, "the front-end register", size);
	else if (unit == RAWPMU_UNIT_FIXED_CONTROL)
		strscpy(name, "the fixed counters' control", size);
	else
		strscpy(name, "the counters' global control", size);
}

u64 rawpmu_arch_units_controlled_by(u64 units)
{
	return units & RAWPMU_UNIT_FIXED_CONTROL ? RAWPMU_UNITS_FIXED : 0;
}
