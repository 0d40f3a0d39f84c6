/* SPDX-License-Identifier: GPL-2.0 */
/* What was counted, over all runs so far. */
#ifndef STAT_RESULT_H
#define STAT_RESULT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For one event, on one CPU or on all. */
struct stat_result {
	long double mean;
	long double squares;	/* of the distances from the mean, summed */
	unsigned int runs;	/* in which it counted; only those are in the mean */
	unsigned int reads;	/* those and the rest */
	int64_t minimum;
	int64_t maximum;
	uint64_t elapsed_ns;	/* summed over the reads, like the next three */
	uint64_t enabled_ns;
	uint64_t selected_ns;	/* less than enabled_ns if it was multiplexed */
	uint64_t running_ns;
	bool disturbed;
	bool partial;
};

/* What gets a line for each event in the report: one CPU with -A, or else the sum. */
struct stat_row {
	int scope;			/* the CPU, or RAWPMU_SCOPE_ALL */
	struct stat_result *results;	/* one for each of the schedule's counts */
};

void result_add(struct stat_result *result, int64_t value);

/* For a read of an event that ran for all of that time. */
void result_add_whole(struct stat_result *result, int64_t value, uint64_t time_ns);

int64_t result_mean(const struct stat_result *result);
double result_deviation(const struct stat_result *result);

/* The standard error of the mean, as a percentage of it, as perf stat gives it. */
double result_noise(const struct stat_result *result);

static inline bool result_is_estimate(const struct stat_result *result)
{
	return result->runs && result->selected_ns < result->enabled_ns;
}

#endif /* STAT_RESULT_H */
