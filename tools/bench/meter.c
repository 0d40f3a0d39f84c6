// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "bench.h"

#define FUNCTION_RUNS	201

bool counting;
static double units_per_step = 1;

static void leave_quietly(int signo)
{
	_exit(1);
}

/* Silicon faults on the meters' numbers. */
static bool has_meters(void)
{
	pid_t pid = MUST(fork());

	if (!pid) {
		signal(SIGSEGV, leave_quietly);
		signal(SIGILL, leave_quietly);
		_exit(!raw_meter(true, METER_INSTRUCTIONS));
	}
	return !wait_for(pid);
}

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

static double ns_per_tsc_tick(void)
{
	double start_ns = now_ns();
	uint64_t start = raw_meter(false, 0);

	usleep(200000);
	return (now_ns() - start_ns) / (raw_meter(false, 0) - start);
}

void choose_meter(void)
{
	counting = !getenv("BENCH_TIME") && has_meters();
}

void calibrate_meter(void)
{
	if (!counting)
		units_per_step = ns_per_tsc_tick();
}

const char *work_unit(void)
{
	return counting ? "instructions" : "ns";
}

struct cost read_meters(void)
{
	struct cost cost = { .work = raw_meter(counting, METER_INSTRUCTIONS) * units_per_step };

	if (counting) {
		cost.msrs = raw_meter(true, METER_MSR_READS) + raw_meter(true, METER_MSR_WRITES);
		cost.xsaves = raw_meter(true, METER_XSAVES) + raw_meter(true, METER_XRSTORS);
	}
	return cost;
}

struct cost cost_above(struct cost cost, struct cost base)
{
	return (struct cost){
		cost.work - base.work, cost.msrs - base.msrs, cost.xsaves - base.xsaves
	};
}

static int compare(const void *a, const void *b)
{
	double left = *(const double *)a, right = *(const double *)b;

	return (left > right) - (left < right);
}

static double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare);
	return values[count / 2];
}

void make_calls(struct call *calls, size_t count)
{
	(counting ? make_counted_calls : make_timed_calls)(calls, count);
}

const struct call_code *call_code(void)
{
	return counting ? &counted_calls_code : &timed_calls_code;
}

struct call_cost cost_of_call(struct call call, size_t count)
{
	struct call *calls = allocate(count * sizeof(*calls));
	double *work = allocate(count * sizeof(*work)), *msrs = allocate(count * sizeof(*msrs));
	struct call_cost cost = {};

	for (size_t i = 0; i < count; i++)
		calls[i] = call;
	make_calls(calls, count);
	for (size_t i = 0; i < count; i++) {
		const struct call_meters *before = &calls[i].before, *after = &calls[i].after;

		work[i] = (after->work - before->work) * units_per_step;
		msrs[i] = after->msr_reads - before->msr_reads +
			  after->msr_writes - before->msr_writes;
		cost.mean_work += work[i] / count;
	}
	cost.median = (struct cost){ .work = median(work, count), .msrs = median(msrs, count) };
	free(calls);
	free(work);
	free(msrs);
	return cost;
}

static void only_return(void)
{
}

static double median_run(void (*volatile function)(void))
{
	double work[FUNCTION_RUNS];

	for (int i = 0; i < FUNCTION_RUNS; i++) {
		uint64_t start = raw_meter(counting, METER_INSTRUCTIONS);

		function();
		work[i] = (raw_meter(counting, METER_INSTRUCTIONS) - start) * units_per_step;
	}
	return median(work, FUNCTION_RUNS);
}

double cost_of_function(void (*function)(void))
{
	return median_run(function) - median_run(only_return);
}
