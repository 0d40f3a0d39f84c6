/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of rawpmu stat: perf's text and -x columns, or JSON. */
#ifndef STAT_PRINT_H
#define STAT_PRINT_H

#include <stdio.h>

#include "stat/ratio.h"

/* A metric's line has only the first two. */
struct stat_line {
	int cpu;		/* RAWPMU_SCOPE_ALL for the sum */
	long long time_ns;	/* with -I, since the start */
	const struct stat_count *count;
	const struct stat_result *result;
	struct stat_ratio ratio;
	size_t pass;		/* from 1, or 0 to show none */
};

struct stat_value {
	const struct stat_metric *stat;
	double value;		/* NaN if it has none */
	bool estimated, partial;
};

void stat_print_heading(FILE *file, const struct stat_request *request);
void stat_print_count(FILE *file, const struct stat_request *request, const struct stat_line *line);
void stat_print_gap(FILE *file, const struct stat_request *request);
void stat_print_metric(FILE *file, const struct stat_request *request, const struct stat_line *line,
		       const struct stat_value *value);
void stat_print_elapsed(FILE *file, const struct stat_request *request,
			const struct stat_result *elapsed_ns);

#endif /* STAT_PRINT_H */
