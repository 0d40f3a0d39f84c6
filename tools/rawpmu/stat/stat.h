/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of rawpmu stat. */
#ifndef STAT_H
#define STAT_H

#include <stdio.h>

#include "clocks.h"
#include "common/run-options.h"
#include "events/event-group.h"

struct stat_request {
	struct rawpmu_event *events;
	size_t nr_events;
	struct count_scope scope;
	struct run_options run;
	char **argv;		/* CMD, or an empty list */
	const char *cpu_list;	/* as typed, or NULL */
	const char *separator;	/* for -x, or NULL */
	bool json;
	bool passes;
	bool reset;
	bool each_cpu;
	unsigned int runs;
	unsigned int interval_ms;
};

/* What the runs so far gave for one event, on one CPU or on all. */
struct stat_result {
	long double mean;
	long double squares;	/* of the distances from the mean, summed */
	unsigned int runs;	/* in which it counted; only those are in the mean */
	unsigned int reads;	/* those and the rest */
	int64_t minimum;
	int64_t maximum;
	uint64_t enabled_ns;	/* summed over the reads, like the next */
	uint64_t running_ns;
	bool disturbed;
	bool partial;
};

/* One line of the report. */
struct stat_line {
	const char *event;
	const struct stat_result *result;
	int cpu;		/* RAWPMU_SCOPE_ALL for the sum */
	long long time_ns;	/* with -I, since the start */
	unsigned int pass;	/* with --passes, from 1; otherwise 0 */
};

/* The events of each run of CMD. */
struct stat_schedule {
	struct event_group *passes;
	size_t nr_passes;
};

/* stat-schedule.c. The first two die if the events cannot be counted. pmu must have the claim. */
struct stat_schedule schedule_passes(const struct stat_request *request, struct rawpmu *pmu);
struct stat_schedule schedule_one_pass(const struct stat_request *request);
unsigned int pass_of(const struct stat_schedule *schedule, const struct rawpmu_event *event);

/* After group_start() has found no room. */
_Noreturn void die_no_room(const struct stat_request *request);

/* stat-run.c. Returns our exit status. */
int run_counters(const struct stat_request *request);

/* False if JSON or columns go to standard error, where a note would break them. */
bool stderr_is_for_people(const struct stat_request *request);

/* stat-print.c */
void stat_print_heading(FILE *file, const struct stat_request *request);
void stat_print_line(FILE *file, const struct stat_request *request, const struct stat_line *line);
void stat_print_elapsed(FILE *file, const struct stat_request *request,
			const struct stat_result *elapsed_ns);

/* stat-result.c */
void result_add(struct stat_result *result, int64_t value);
int64_t result_mean(const struct stat_result *result);
double result_deviation(const struct stat_result *result);

/* The standard error of the mean, as a percentage of it, as perf stat gives it. */
double result_noise(const struct stat_result *result);

#endif /* STAT_H */
