// SPDX-License-Identifier: GPL-2.0
/* Mean and spread over runs. A long double holds any 64-bit count exactly. */
#include <math.h>

#include "count/stat.h"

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
