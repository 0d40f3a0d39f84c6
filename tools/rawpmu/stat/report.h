/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the results of rawpmu stat into lines: counts, their ratios, and metrics. */
#ifndef STAT_REPORT_H
#define STAT_REPORT_H

#include <stdio.h>

#include "stat/result.h"
#include "stat/schedule.h"

struct stat_report {
	const struct stat_schedule *schedule;
	FILE *file;
	struct stat_row *rows;
	size_t nr_rows;
	/* What some line so far has shown. */
	bool disturbed, partial, on_some_cores, split;
};

/* Prints the results, and clears them. False once a write has failed. */
bool report_results(struct stat_report *report, long long time_ns);

/* Explains the marks on those lines, on standard error. */
void report_caveats(const struct stat_report *report);

#endif /* STAT_REPORT_H */
