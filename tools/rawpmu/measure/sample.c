// SPDX-License-Identifier: GPL-2.0
/* The child counts and the parent waits. They share only a struct outcome. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/message.h"
#include "measure/fault.h"
#include "measure/process.h"
#include "measure/sample.h"

struct outcome {
	struct fault fault;
	unsigned int progress;
	bool in_code;		/* the user's code is running, so an exit is its doing */
	double per_run[];
};

struct sampler {
	const struct sampling *sampling;
	struct harness harness;
	struct outcome *outcome;
	uint64_t *counts;	/* of one routine, by run */
	int64_t *values;	/* of one event, likewise */
};

static int by_value(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

/* An interrupt adds to a few runs, and the median leaves those out. */
static int64_t median_of(const struct sampler *sampler, const struct event_group *group,
			 unsigned int event)
{
	const struct sampling *sampling = sampler->sampling;
	const uint64_t *counts = sampler->counts + (size_t)sampling->warm_ups * group->set.nr_counts;

	for (size_t run = 0; run < sampling->runs; run++)
		sampler->values[run] = group_value(group, event, counts + run * group->set.nr_counts);
	qsort(sampler->values, sampling->runs, sizeof(int64_t), by_value);
	return sampler->values[(sampling->runs - 1) / 2];
}

static void check_undisturbed(struct rawpmu *pmu)
{
	struct rawpmu_counts counts;

	if (rawpmu_count_read(pmu, RAWPMU_SCOPE_SELF, &counts))
		die("%s", rawpmu_error());
	if (counts.disturbed)
		die("a count was disturbed: something else used its registers, or the code moved to another type of core");
}

static void sample_pass(const struct sampler *sampler, const struct event_group *group)
{
	const struct sampling *sampling = sampler->sampling;
	struct rawpmu_counter_set set = group_set(group, &sampling->scope);
	double copies = (double)sampling->benchmark->unroll * sampling->benchmark->loops;
	int64_t medians[NR_ROUTINES][RAWPMU_MAX_COUNTS];
	struct outcome *outcome = sampler->outcome;
	struct rawpmu *pmu = open_for_counting();
	struct rawpmu_reader reader;

	if (rawpmu_count_self(pmu, &set, sampling->scope.flags, &reader))
		die("%s", rawpmu_error());
	for (unsigned int routine = 0; routine < NR_ROUTINES; routine++) {
		outcome->in_code = true;
		harness_run(&sampler->harness, routine, &reader, sampling->warm_ups + sampling->runs,
			    sampler->counts, &outcome->progress);
		outcome->in_code = false;
		for (unsigned int i = 0; i < group->nr_events; i++)
			medians[routine][i] = median_of(sampler, group, i);
	}
	check_undisturbed(pmu);
	rawpmu_close(pmu);
	for (unsigned int i = 0; i < group->nr_events; i++)
		outcome->per_run[group->events[i] - sampling->events] =
			(double)(medians[MORE_COPIES][i] - medians[FEWER_COPIES][i]) / copies;
}

static _Noreturn void sample_in_child(struct sampler *sampler, unsigned int nr_counts)
{
	const struct sampling *sampling = sampler->sampling;

	sampler->counts = allocated(calloc((size_t)sampling->warm_ups + sampling->runs,
					   nr_counts * sizeof(uint64_t)));
	sampler->values = allocated(calloc(sampling->runs, sizeof(int64_t)));
	harness_prepare(&sampler->harness);
	fault_catch(&sampler->outcome->fault);
	for (size_t pass = 0; pass < sampling->passes.count; pass++)
		sample_pass(sampler, &sampling->passes.groups[pass]);
	_exit(0);
}

static void check_ending(const struct sampler *sampler, bool in_time, int status)
{
	const struct fault *fault = &sampler->outcome->fault;

	if (!in_time)
		die("the code did not end within %u s%s%s: --timeout allows more",
		    sampler->sampling->seconds, fault->signal ? ", and was stopped " : "",
		    fault->signal ? fault_place(fault, &sampler->harness) : "");
	if (fault->signal)
		die("the code crashed %s: %s", fault_place(fault, &sampler->harness),
		    fault_cause(fault, &sampler->harness));
	if (WIFSIGNALED(status))
		die("the code was killed: %s", strsignal(WTERMSIG(status)));
	if (sampler->outcome->in_code)
		die("the code ended its process with status %d: it must run off its end",
		    WEXITSTATUS(status));
	/* The child has said why. */
	if (status)
		exit(failure_status());
}

void sample(const struct sampling *sampling, double *per_run)
{
	size_t size = sizeof(struct outcome) + sampling->nr_events * sizeof(*per_run);
	struct sampler sampler = { .sampling = sampling };
	unsigned int nr_counts = 1;
	bool in_time;
	pid_t child;
	int status;

	for (size_t pass = 0; pass < sampling->passes.count; pass++)
		nr_counts = MAX(nr_counts, sampling->passes.groups[pass].set.nr_counts);
	harness_build(&sampler.harness, sampling->benchmark, nr_counts);
	sampler.outcome = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (sampler.outcome == MAP_FAILED)
		die("cannot get memory for the results: %m");

	child = process_fork();
	if (!child)
		sample_in_child(&sampler, nr_counts);
	in_time = process_wait(child, &sampler.outcome->progress, sampling->seconds, &status);
	check_ending(&sampler, in_time, status);
	memcpy(per_run, sampler.outcome->per_run, sampling->nr_events * sizeof(*per_run));
	munmap(sampler.outcome, size);
}
