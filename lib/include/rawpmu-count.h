/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * librawpmu's counters. They need CAP_PERFMON, and take the claim until the
 * context closes. rawpmu-events-count.h fills a set from event names.
 */
#ifndef RAWPMU_COUNT_H
#define RAWPMU_COUNT_H

#include <linux/rawpmu_count.h>

#include "rawpmu.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* What to count at once. It starts as all zero. */
struct rawpmu_counter_set {
	unsigned int nr_counts;
	unsigned int nr_counters;
	struct rawpmu_counter counters[RAWPMU_MAX_COUNTERS];
};

/*
 * Adds an event as perf_event_attr encodes it, with RAWPMU_COUNTER_* flags.
 * Returns the number of its count.
 */
int rawpmu_set_add(struct rawpmu_counter_set *set, uint64_t config, uint64_t config1,
		   unsigned int flags);

/*
 * Counts the threads that the context goes on to attach or spawn, and their
 * children. flags are RAWPMU_COUNT_*, here and below. Fails with ENOSPC if the
 * events do not fit on the hardware at once.
 */
int rawpmu_count_threads(struct rawpmu *pmu, const struct rawpmu_counter_set *set,
			 unsigned int flags);

/* Counts from now on. cpus is a cpu_set_t of cpus_size bytes, or NULL for all. */
int rawpmu_count_cpus(struct rawpmu *pmu, const struct rawpmu_counter_set *set,
		      unsigned int flags, const void *cpus, size_t cpus_size);

/* Gives the counters back, in a context that has attached no thread. */
int rawpmu_count_end(struct rawpmu *pmu);

/*
 * Clears the counters that another program left enabled, or with RAWPMU_COUNT_TRY
 * only finds them. It never touches one of perf's or of a context's.
 */
int rawpmu_count_reset(struct rawpmu *pmu, unsigned int flags, struct rawpmu_count_reset *found);

/*
 * The 64-bit totals of a CPU, or of a RAWPMU_SCOPE_*. A count whose running_ns
 * is 0 while time_ns is not has never run, and its 0 means nothing.
 */
int rawpmu_count_read(struct rawpmu *pmu, int scope, struct rawpmu_counts *counts);

/* record->nr_counts of them: the thread's counts since its previous record. */
static inline const uint64_t *rawpmu_record_counts(const struct rawpmu_record *record)
{
	return (const uint64_t *)((const char *)record + record->size) - record->nr_counts;
}

/* How a thread reads its own counts without a syscall. Threads may share one. */
struct rawpmu_reader {
	struct rawpmu *pmu;
	uint64_t mask;			/* the low bits of a count that a read gives */
	unsigned int nr_counts;
	uint32_t index[RAWPMU_MAX_COUNTS];
};

/*
 * Counts the calling thread and its children from now on. It and its new threads
 * may use the reader, as may an older thread after rawpmu_attach(pmu, 0, 0). In
 * any other thread or process, or once the context is closed, a read faults.
 */
int rawpmu_count_self(struct rawpmu *pmu, const struct rawpmu_counter_set *set,
		      unsigned int flags, struct rawpmu_reader *reader);

/* One of the calling thread's counts. It is no fence. */
static inline __attribute__((__always_inline__)) uint64_t
rawpmu_rdpmc(const struct rawpmu_reader *reader, unsigned int count)
{
	uint64_t low, high;

	__asm__ __volatile__("rdpmc" : "=a"(low), "=d"(high) : "c"(reader->index[count]));
	return high << 32 | low;
}

/* The first nr_counts of them. A constant nr_counts leaves no loop. */
static inline __attribute__((__always_inline__)) void
rawpmu_rdpmc_all(const struct rawpmu_reader *reader, unsigned int nr_counts, uint64_t *values)
{
#pragma GCC unroll 4
	for (unsigned int i = 0; i < nr_counts; i++)
		values[i] = rawpmu_rdpmc(reader, i);
}

/* What was counted between two reads, across a wrap too. */
static inline __attribute__((__always_inline__)) uint64_t
rawpmu_delta(const struct rawpmu_reader *reader, uint64_t before, uint64_t after)
{
	return (after - before) & reader->mask;
}

/* Earlier instructions finish before later ones start. */
static inline __attribute__((__always_inline__)) void
rawpmu_fence(void)
{
	__asm__ __volatile__("lfence" : : : "memory");
}

#define RAWPMU_MAX_RUNS		1000000

/* Both are RAWPMU_NOT_COUNTED if no call ran wholly on cores that have the event. */
struct rawpmu_measurement {
	uint64_t minimum;
	uint64_t median;
};

/*
 * Calls function(arg) runs times between fenced reads, and gives for each count
 * what a call takes beyond a function that only returns. On a hybrid CPU a count
 * leaves out the calls that ran on cores without its event. Fails with EIO if
 * someone else has used the counters.
 */
int rawpmu_measure(const struct rawpmu_reader *reader, void (*function)(void *arg), void *arg,
		   unsigned int runs, struct rawpmu_measurement *results);

/*
 * Visits each kind of core that has counters, with its architectural events.
 * Needs no context and no permission.
 */
int rawpmu_list_cores(void (*visit)(const struct rawpmu_core_info *core, void *arg), void *arg);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_COUNT_H */
