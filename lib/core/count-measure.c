// SPDX-License-Identifier: LGPL-2.1-or-later
/* Measuring one call of a short function. */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "abi.h"
#include "arch.h"
#include "failure.h"
#include "rawpmu-count.h"

struct sampler {
	const struct rawpmu_reader *reader;
	unsigned int runs;
	bool watches_cores;	/* some count does not run on every core */
	uint64_t *samples;	/* all runs of count 0, then of count 1 */
};

/* Drops this run's sample of each count that was off its cores at some time since *previous. */
static void drop_incomplete(const struct sampler *sampler, unsigned int run,
			    struct rawpmu_counts *previous)
{
	struct rawpmu_counts now;
	bool failed = rawpmu_count_read(sampler->reader->pmu, RAWPMU_SCOPE_SELF, &now);

	for (size_t i = 0; i < sampler->reader->nr_counts; i++) {
		if (failed ||
		    now.running_ns[i] - previous->running_ns[i] != now.time_ns - previous->time_ns)
			sampler->samples[i * sampler->runs + run] = RAWPMU_NOT_COUNTED;
	}
	*previous = now;
}

/* The function and the baseline must pass through the very same instructions. */
static void sample(const struct sampler *sampler, void (*function)(void *arg), void *arg)
{
	const struct rawpmu_reader *reader = sampler->reader;
	uint64_t before[RAWPMU_MAX_COUNTS], after[RAWPMU_MAX_COUNTS];
	unsigned int nr_counts = reader->nr_counts;
	struct rawpmu_counts times = {};

	if (sampler->watches_cores)
		rawpmu_count_read(reader->pmu, RAWPMU_SCOPE_SELF, &times);
	for (unsigned int run = 0; run < sampler->runs; run++) {
		rawpmu_fence();
		rawpmu_rdpmc_all(reader, nr_counts, before);
		rawpmu_fence();
		function(arg);
		rawpmu_fence();
		rawpmu_rdpmc_all(reader, nr_counts, after);
		rawpmu_fence();
		for (size_t i = 0; i < nr_counts; i++)
			sampler->samples[i * sampler->runs + run] =
				rawpmu_delta(reader, before[i], after[i]);
		if (sampler->watches_cores)
			drop_incomplete(sampler, run, &times);
	}
}

static int compare(const void *left, const void *right)
{
	uint64_t one = *(const uint64_t *)left, other = *(const uint64_t *)right;

	return (one > other) - (one < other);
}

static void summarize(const struct sampler *sampler, void (*function)(void *arg), void *arg,
		      struct rawpmu_measurement *results)
{
	/* Through a volatile pointer, or the compiler could make a copy for each caller. */
	__typeof__(sample) *volatile the_sample = sample;

	the_sample(sampler, function, arg);
	for (size_t i = 0; i < sampler->reader->nr_counts; i++) {
		uint64_t *samples = sampler->samples + i * sampler->runs;
		unsigned int kept = sampler->runs;

		/* Those that were dropped sort last. */
		qsort(samples, kept, sizeof(*samples), compare);
		while (kept > 1 && samples[kept - 1] == RAWPMU_NOT_COUNTED)
			kept--;
		results[i].minimum = samples[0];
		results[i].median = samples[(kept - 1) / 2];
	}
}

/* Noise can put the baseline above a very short function. */
static uint64_t beyond(uint64_t value, uint64_t baseline, uint64_t least)
{
	return value > baseline + least ? value - baseline : least;
}

static struct rawpmu_measurement less_baseline(struct rawpmu_measurement result,
					       struct rawpmu_measurement baseline)
{
	if (result.minimum == RAWPMU_NOT_COUNTED || baseline.minimum == RAWPMU_NOT_COUNTED)
		return (struct rawpmu_measurement){ RAWPMU_NOT_COUNTED, RAWPMU_NOT_COUNTED };
	result.minimum = beyond(result.minimum, baseline.minimum, 0);
	result.median = beyond(result.median, baseline.median, result.minimum);
	return result;
}

static int check_counters(struct sampler *sampler)
{
	struct rawpmu_counts counts;

	if (rawpmu_count_read(sampler->reader->pmu, RAWPMU_SCOPE_SELF, &counts))
		return -1;
	sampler->watches_cores = counts.flags & RAWPMU_COUNTS_SOME_CORES;
	if (!(counts.flags & RAWPMU_COUNTS_RDPMC))
		return rawpmu_fail(EPERM, "this process may not use RDPMC: a child needs a context of its own");
	if (counts.disturbed)
		return rawpmu_fail(EIO, "the counts were disturbed: someone else has used the counters");
	return 0;
}

int rawpmu_measure_sized(const struct rawpmu_reader *reader, void (*function)(void *arg), void *arg,
			 unsigned int runs, struct rawpmu_measurement *results, size_t size)
{
	struct rawpmu_measurement baseline[RAWPMU_MAX_COUNTS] = {}, later[RAWPMU_MAX_COUNTS] = {};
	struct rawpmu_measurement gross[RAWPMU_MAX_COUNTS] = {};
	struct sampler sampler = { .reader = reader, .runs = runs };

	if (!runs || runs > RAWPMU_MAX_RUNS)
		return rawpmu_fail(EINVAL, "%u runs are not between 1 and %d", runs,
				   RAWPMU_MAX_RUNS);
	if (check_struct_size(size, FIRST_MEASUREMENT_SIZE) || check_counters(&sampler))
		return -1;
	sampler.samples = calloc((size_t)runs * reader->nr_counts, sizeof(uint64_t));
	if (!sampler.samples)
		return rawpmu_fail(ENOMEM, "%m");

	summarize(&sampler, arch_only_return, arg, baseline);
	summarize(&sampler, function, arg, gross);
	/* The first baseline may have run wholly on cores that lack an event. */
	if (sampler.watches_cores)
		summarize(&sampler, arch_only_return, arg, later);
	free(sampler.samples);

	memset(results, 0, reader->nr_counts * size);
	for (size_t i = 0; i < reader->nr_counts; i++) {
		bool has_baseline = baseline[i].minimum != RAWPMU_NOT_COUNTED;
		struct rawpmu_measurement net =
			less_baseline(gross[i], has_baseline ? baseline[i] : later[i]);

		memcpy((char *)results + i * size, &net, MIN(size, sizeof(net)));
	}
	return check_counters(&sampler);
}
