/* SPDX-License-Identifier: GPL-2.0 */
/* The clock of records. */
#ifndef RAWPMU_CORE_CLOCK_H
#define RAWPMU_CORE_CLOCK_H

#include <linux/time_namespace.h>

/* What the caller's time namespace adds to the kernel's CLOCK_MONOTONIC. */
static inline s64 rawpmu_clock_offset_ns(void)
{
	struct timespec64 offset = {};

	timens_add_monotonic(&offset);
	return timespec64_to_ns(&offset);
}

#endif
