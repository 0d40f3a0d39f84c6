/* SPDX-License-Identifier: GPL-2.0 */
/* The figure that rawpmu stat shows beside a count, such as instructions per cycle. */
#ifndef STAT_RATIO_H
#define STAT_RATIO_H

#include "stat/result.h"
#include "stat/schedule.h"

#define JOULES_PER_COUNT	0x1p-32

struct stat_ratio {
	const char *name;	/* as a metric; NULL if the count has no ratio */
	const char *text;
	double value;
};

/* For one of the events of -e, from a row's results. */
struct stat_ratio ratio_of(const struct stat_schedule *schedule, const struct stat_result *results,
			   size_t count);

#endif /* STAT_RATIO_H */
