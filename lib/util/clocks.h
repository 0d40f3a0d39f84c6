/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Clocks as numbers. Deadlines and intervals use the monotonic one. */
#ifndef RAWPMU_UTIL_CLOCKS_H
#define RAWPMU_UTIL_CLOCKS_H

#include <time.h>

#define NS_PER_US	1000L
#define NS_PER_MS	1000000L
#define NS_PER_SECOND	1000000000L

static inline long long clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (long long)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline long long now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

static inline long long now_ms(void)
{
	return now_ns() / NS_PER_MS;
}

#endif /* RAWPMU_UTIL_CLOCKS_H */
