// SPDX-License-Identifier: GPL-2.0
/* Mean and spread over runs. A long double holds any 64-bit count exactly. */
#include <math.h>

#include "stat/result.h"

void result_add(struct stat_result *result, int64_t value)
{
	long double distance = value - result->mean;

	if (!result->runs || value < result->minimum)
		result->minimum = value;
	if (!result->runs || value > result->maximum)
		result->maximum = value;
	result->mean += distance / ++result->runs;
	result->squares += distance * (value - result->mean);
}

void result_add_whole(struct stat_result *result, int64_t value, uint64_t time_ns)
{
	result_add(result, value);
	result->reads++;
	result->enabled_ns += time_ns;
	result->selected_ns += time_ns;
	result->running_ns += time_ns;
}

int64_t result_mean(const struct stat_result *result)
{
	return llroundl(result->mean);
}

double result_deviation(const struct stat_result *result)
{
	return result->runs > 1 ? sqrt((double)result->squares / (result->runs - 1)) : 0;
}

double result_noise(const struct stat_result *result)
{
	if (!result->mean)
		return 0;
	return 100 * result_deviation(result) / sqrt(result->runs) / fabs((double)result->mean);
}
