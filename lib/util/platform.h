/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What user mode can tell about an arm64 or a Power machine without the module. */
#ifndef RAWPMU_UTIL_PLATFORM_H
#define RAWPMU_UTIL_PLATFORM_H

#include <glob.h>
#include <stdbool.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "family.h"

#define POWER_ISA_3_1	0x00040000	/* in AT_HWCAP2 */

/* Only Power's firmware beneath a hypervisor has these services. */
static inline bool is_partition(void)
{
	return IS_POWER && !access("/proc/device-tree/rtas", F_OK);
}

static inline bool has_power_isa_3_1(void)
{
	return IS_POWER && getauxval(AT_HWCAP2) & POWER_ISA_3_1;
}

/* The kernel hides the PMU's version. Its driver is named after the core, and alone has this file. */
static inline bool has_pmuv3_driver(void)
{
	glob_t found;
	bool has = !glob("/sys/bus/event_source/devices/*/caps/bus_width", 0, NULL, &found);

	globfree(&found);
	return has;
}

#endif /* RAWPMU_UTIL_PLATFORM_H */
