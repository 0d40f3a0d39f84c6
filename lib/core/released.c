// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The symbols that fill in a structure without being told its size. The headers
 * now have inline functions of the same names, so only programs that were built
 * with older headers call these.
 */
#include "abi.h"

/* A record with 32 branches and their timing. */
#define FIRST_SNAPSHOT_SIZE	752

#define EXPORT_AS(name) __asm__(#name) __attribute__((__visibility__("default")))

int snapshot_0_1(struct rawpmu *pmu, pid_t tid, struct rawpmu_snapshot *snapshot)
	EXPORT_AS(rawpmu_snapshot);
int count_read_0_1(struct rawpmu *pmu, int scope, struct rawpmu_counts *counts)
	EXPORT_AS(rawpmu_count_read);
int measure_0_1(const struct rawpmu_reader *reader, void (*function)(void *arg), void *arg,
		unsigned int runs, struct rawpmu_measurement *results) EXPORT_AS(rawpmu_measure);
int count_reset_0_2(struct rawpmu *pmu, unsigned int flags, struct rawpmu_count_reset *found)
	EXPORT_AS(rawpmu_count_reset);
int get_untraced_0_2(struct rawpmu *pmu, struct rawpmu_untraced *untraced)
	EXPORT_AS(rawpmu_get_untraced);

int snapshot_0_1(struct rawpmu *pmu, pid_t tid, struct rawpmu_snapshot *snapshot)
{
	return rawpmu_snapshot_sized(pmu, tid, snapshot, FIRST_SNAPSHOT_SIZE);
}

int count_read_0_1(struct rawpmu *pmu, int scope, struct rawpmu_counts *counts)
{
	return rawpmu_count_read_sized(pmu, scope, counts, FIRST_COUNTS_SIZE);
}

int measure_0_1(const struct rawpmu_reader *reader, void (*function)(void *arg), void *arg,
		unsigned int runs, struct rawpmu_measurement *results)
{
	return rawpmu_measure_sized(reader, function, arg, runs, results, FIRST_MEASUREMENT_SIZE);
}

int count_reset_0_2(struct rawpmu *pmu, unsigned int flags, struct rawpmu_count_reset *found)
{
	return rawpmu_count_reset_sized(pmu, flags, found, FIRST_COUNT_RESET_SIZE);
}

int get_untraced_0_2(struct rawpmu *pmu, struct rawpmu_untraced *untraced)
{
	return rawpmu_get_untraced_sized(pmu, untraced, FIRST_UNTRACED_SIZE);
}
