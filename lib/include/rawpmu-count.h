/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Counters
 *
 * Put events into a &struct rawpmu_counter_set, by encoding with rawpmu_set_add()
 * or by name with rawpmu_set_add_event(). Then count them in other threads, on
 * CPUs or in the calling thread, and read the totals with rawpmu_count_read().
 *
 * A count is one number that the caller reads. A counter is the hardware behind
 * it: on a hybrid CPU a count has one for each type of core.
 *
 * Counting needs %CAP_PERFMON. It takes the claim, which keeps perf off the PMU,
 * until rawpmu_count_end() or rawpmu_close().
 *
 * Free-running counters, such as the TSC and energy, need no claim. To add one, pass
 * rawpmu_set_add() an &enum rawpmu_free_running, with %RAWPMU_COUNTER_FREE_RUNNING and
 * both modes. Energy is in units of 2^-32 J, and only rawpmu_count_cpus() counts it.
 */
#ifndef RAWPMU_COUNT_H
#define RAWPMU_COUNT_H

#include <linux/rawpmu_count.h>

#include "rawpmu.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/**
 * struct rawpmu_counter_set - events to count at once
 * @nr_counts: how many counts they make
 * @nr_counters: how many of @counters are in use
 * @counters: each event's encoding, and the count that it adds to
 *
 * The caller allocates it as all zero. Its layout is frozen.
 */
struct rawpmu_counter_set {
	unsigned int nr_counts;
	unsigned int nr_counters;
	struct rawpmu_counter counters[RAWPMU_MAX_COUNTERS];
};

/**
 * rawpmu_set_add() - add an event to a set by its encoding
 * @set: the set
 * @config: the event, as in the field of that name in perf_event_attr
 * @config1: likewise; the value of an offcore or front-end register, or 0
 * @flags: RAWPMU_COUNTER_* flags, with user mode, kernel mode or both
 *
 * The module checks the event only when counting starts.
 *
 * Return: the index of its count, or -1 with %ENOSPC if the set is full.
 */
int rawpmu_set_add(struct rawpmu_counter_set *set, uint64_t config, uint64_t config1,
		   unsigned int flags);

/**
 * rawpmu_count_threads() - count the threads that a context goes on to attach
 * @pmu: a context that has attached no thread and does not count yet
 * @set: the events. The module copies them.
 * @flags: 0, or RAWPMU_COUNT_* flags
 *
 * Each thread is counted from its rawpmu_attach() or rawpmu_spawn() on, and so
 * are its children. If the context also traces, records carry the counts.
 *
 * Return: 0, or -1 with errno:
 *
 * - %ENOSPC: the events do not fit on the hardware at once.
 * - %EINVAL: an event or a flag is wrong, @set is empty, or the call comes too late.
 * - %ENODEV: the machine has no counters, or no core of an event's type.
 * - %EOPNOTSUPP: this CPU cannot count an event, or lacks a free-running counter.
 * - %EPERM: a capability is missing, or lockdown forbids it.
 * - %EBUSY: perf or another context is using the counters.
 */
int rawpmu_count_threads(struct rawpmu *pmu, const struct rawpmu_counter_set *set,
			 unsigned int flags);

/**
 * rawpmu_count_cpus() - count all that runs on some CPUs, from now on
 * @pmu: a context that has attached no thread and does not count yet
 * @set: the events. The module copies them.
 * @flags: 0, or RAWPMU_COUNT_* flags
 * @cpus: a cpu_set_t, or NULL for every CPU that is online now or later
 * @cpus_size: the bytes at @cpus
 *
 * Return: as rawpmu_count_threads(), or -1 with %ENXIO if one of @cpus is offline
 * or absent, or with %EINVAL if @cpus is empty.
 */
int rawpmu_count_cpus(struct rawpmu *pmu, const struct rawpmu_counter_set *set,
		      unsigned int flags, const void *cpus, size_t cpus_size);

/**
 * rawpmu_count_cgroup() - count while a cgroup's tasks run, from now on
 * @pmu: a context that has attached no thread and does not count yet
 * @set: the events. The module copies them.
 * @flags: 0, or RAWPMU_COUNT_* flags
 * @cpus: as for rawpmu_count_cpus()
 * @cpus_size: likewise
 * @cgroup_fd: an open directory of cgroup2. The caller may close it afterwards.
 *
 * It counts each task for as long as that is in the cgroup or in one below it, and
 * time_ns is how long such tasks ran. No other context can use the same counters on
 * those CPUs.
 *
 * Return: as rawpmu_count_cpus(), or -1 with %EBADF if @cgroup_fd is no such directory.
 */
int rawpmu_count_cgroup(struct rawpmu *pmu, const struct rawpmu_counter_set *set,
			unsigned int flags, const void *cpus, size_t cpus_size, int cgroup_fd);

/**
 * rawpmu_count_add_set() - add events that take turns with a context's others
 * @pmu: a context that counts, and has attached no thread
 * @set: the events. The module copies them.
 *
 * The new set has the flags and CPUs of the first, which is number 0, and may use the
 * same counters. It counts once rawpmu_count_select() chooses it. A context can have
 * %RAWPMU_MAX_SETS sets, but only one if it traces or uses RDPMC.
 *
 * Return: the set's number, or -1 with an error of rawpmu_count_threads(), or with
 * %ENODATA if the context counts nothing.
 */
int rawpmu_count_add_set(struct rawpmu *pmu, const struct rawpmu_counter_set *set);

/**
 * rawpmu_count_select() - choose the set that counts from now on
 * @pmu: a context that counts
 * @set: the number of a set
 *
 * A context starts with set 0. The call interrupts the CPUs that are counting for it,
 * and waits for nothing else. So it can be made every few milliseconds.
 *
 * Return: 0, or -1 with errno:
 *
 * - %ENODATA: the context counts nothing.
 * - %EINVAL: there is no such set.
 * - %EPERM: %CAP_PERFMON is missing.
 */
int rawpmu_count_select(struct rawpmu *pmu, unsigned int set);

/**
 * rawpmu_count_end() - stop counting and give the counters back
 * @pmu: the context, which can then count other events
 *
 * Return: 0, or -1 with %EINVAL if the context has attached a thread: close it instead.
 */
int rawpmu_count_end(struct rawpmu *pmu);

/**
 * rawpmu_count_reset_sized() - rawpmu_count_reset() for other languages' bindings
 * @pmu: as for rawpmu_count_reset()
 * @flags: likewise
 * @found: likewise
 * @size: the bytes at @found. Those that the module does not know become zero.
 *
 * Return: as rawpmu_count_reset(), or -1 with %EINVAL if @size is impossible.
 */
int rawpmu_count_reset_sized(struct rawpmu *pmu, unsigned int flags,
			     struct rawpmu_count_reset *found, size_t size);

/**
 * rawpmu_count_reset() - clear the counters that another program left enabled
 * @pmu: any context
 * @flags: 0, or %RAWPMU_COUNT_TRY to only find them
 * @found: gets the counters and their CPUs. It needs no initial value.
 *
 * It never touches a counter of perf's or of a context's.
 *
 * Return: 0, or -1 with errno:
 *
 * - %EPERM: finding them needs %CAP_PERFMON, and clearing them %CAP_SYS_RAWIO too.
 * - %EBUSY: perf is using the PMU.
 * - %ENODEV: the machine has no counters.
 * - %EIO: one stays enabled, because firmware or a hypervisor keeps it.
 * - %EINVAL: @flags is wrong.
 */
static inline int rawpmu_count_reset(struct rawpmu *pmu, unsigned int flags,
				     struct rawpmu_count_reset *found)
{
	return rawpmu_count_reset_sized(pmu, flags, found, sizeof(*found));
}

/**
 * rawpmu_count_read_sized() - rawpmu_count_read() for other languages' bindings
 * @pmu: as for rawpmu_count_read()
 * @scope: likewise
 * @counts: likewise
 * @size: the bytes at @counts. Those that the module does not know become zero.
 *
 * Return: as rawpmu_count_read(), or -1 with %EINVAL if @size is impossible.
 */
int rawpmu_count_read_sized(struct rawpmu *pmu, int scope, struct rawpmu_counts *counts,
			    size_t size);

/**
 * rawpmu_count_read() - read the 64-bit totals of a context
 * @pmu: a context that counts
 * @scope: a CPU's number, %RAWPMU_SCOPE_ALL, or %RAWPMU_SCOPE_SELF for the calling thread
 * @counts: gets the totals. It needs no initial value.
 *
 * A count whose running_ns is 0 while time_ns is not has never run, so its
 * value of 0 means nothing. One CPU of each package has its energy, and the others
 * have such a count. In %RAWPMU_SCOPE_ALL, energy is whole if its running_ns equals time_ns.
 *
 * Return: 0, or -1 with errno:
 *
 * - %ENODATA: the context counts nothing, or not the calling thread.
 * - %ENXIO: it does not count on that CPU.
 */
static inline int rawpmu_count_read(struct rawpmu *pmu, int scope, struct rawpmu_counts *counts)
{
	return rawpmu_count_read_sized(pmu, scope, counts, sizeof(*counts));
}

/**
 * rawpmu_count_read_set_sized() - rawpmu_count_read_set() for other languages' bindings
 * @pmu: as for rawpmu_count_read_set()
 * @set: likewise
 * @scope: likewise
 * @counts: likewise
 * @size: the bytes at @counts. Those that the module does not know become zero.
 *
 * Return: as rawpmu_count_read_set(), or -1 with %EINVAL if @size is impossible.
 */
int rawpmu_count_read_set_sized(struct rawpmu *pmu, unsigned int set, int scope,
				struct rawpmu_counts *counts, size_t size);

/**
 * rawpmu_count_read_set() - read the totals of one of a context's sets
 * @pmu: a context that counts
 * @set: the set's number. rawpmu_count_read() reads set 0.
 * @scope: as for rawpmu_count_read(), but %RAWPMU_SCOPE_SELF has only set 0
 * @counts: gets the totals. It needs no initial value.
 *
 * Its time_ns is only the time during which the set was selected. The sum over all sets
 * is the whole time.
 *
 * Return: as rawpmu_count_read(), or -1 with %EINVAL if there is no such set.
 */
static inline int rawpmu_count_read_set(struct rawpmu *pmu, unsigned int set, int scope,
					struct rawpmu_counts *counts)
{
	return rawpmu_count_read_set_sized(pmu, set, scope, counts, sizeof(*counts));
}

/**
 * rawpmu_record_counts() - find what a thread counted since its previous record
 * @record: a whole record
 *
 * Return: &rawpmu_record.nr_counts values in the order of the set. They are part of @record.
 */
static inline const uint64_t *rawpmu_record_counts(const struct rawpmu_record *record)
{
	return (const uint64_t *)((const char *)record + record->size) - record->nr_counts;
}

/**
 * struct rawpmu_reader - what a thread needs to read its counts without a syscall
 * @pmu: the context
 * @mask: the bits of a count that a read gives
 * @nr_counts: how many counts there are
 * @index: the operand of RDPMC for each
 *
 * The caller allocates it, and rawpmu_count_self() fills it in. Threads may
 * share one. Its layout is frozen.
 */
struct rawpmu_reader {
	struct rawpmu *pmu;
	uint64_t mask;
	unsigned int nr_counts;
	uint32_t index[RAWPMU_MAX_COUNTS];
};

/**
 * rawpmu_count_self() - count the calling thread and its children, from now on
 * @pmu: a context that has attached no thread and does not count yet
 * @set: the events. The module copies them.
 * @flags: 0, or RAWPMU_COUNT_* flags
 * @reader: filled in for rawpmu_rdpmc() and rawpmu_measure()
 *
 * The thread and the threads that it creates may use @reader. So may an older
 * thread, after ``rawpmu_attach(pmu, 0, 0)``. In any other thread or process, or
 * once the context is closed, RDPMC faults.
 *
 * On a hybrid CPU, only the counters that all kinds of core have are used. A thread
 * that stays on one kind gets all of that kind's with %RAWPMU_COUNT_PINNED.
 *
 * Return: 0, or -1 with an error of rawpmu_count_threads() or rawpmu_attach().
 */
int rawpmu_count_self(struct rawpmu *pmu, const struct rawpmu_counter_set *set,
		      unsigned int flags, struct rawpmu_reader *reader);

/**
 * rawpmu_rdpmc() - read one of the calling thread's counts
 * @reader: from rawpmu_count_self()
 * @count: the index of the count
 *
 * On x86 this is one RDPMC, which the CPU may reorder: see rawpmu_fence().
 * Elsewhere it calls rawpmu_count_read(), and gives 0 if that fails.
 *
 * Return: a value that may wrap. Pass two of them to rawpmu_delta().
 */
static inline __attribute__((__always_inline__)) uint64_t
rawpmu_rdpmc(const struct rawpmu_reader *reader, unsigned int count)
{
#if defined(__x86_64__) || defined(__i386__)
	unsigned long low, high;

	__asm__ __volatile__("rdpmc" : "=a"(low), "=d"(high) : "c"(reader->index[count]));
	return (uint64_t)high << 32 | low;
#else
	struct rawpmu_counts counts;

	return rawpmu_count_read(reader->pmu, RAWPMU_SCOPE_SELF, &counts) ? 0 : counts.values[count];
#endif
}

/**
 * rawpmu_rdpmc_all() - read several of the calling thread's counts
 * @reader: from rawpmu_count_self()
 * @nr_counts: how many to read, from the first on. A small constant leaves no loop.
 * @values: gets what rawpmu_rdpmc() returns for each
 */
static inline __attribute__((__always_inline__)) void
rawpmu_rdpmc_all(const struct rawpmu_reader *reader, unsigned int nr_counts, uint64_t *values)
{
#pragma GCC unroll 4
	for (unsigned int i = 0; i < nr_counts; i++)
		values[i] = rawpmu_rdpmc(reader, i);
}

/**
 * rawpmu_delta() - subtract two reads of a count
 * @reader: from rawpmu_count_self()
 * @before: the earlier value of rawpmu_rdpmc()
 * @after: the later one
 *
 * Return: what was counted between them, even if the counter wrapped.
 */
static inline __attribute__((__always_inline__)) uint64_t
rawpmu_delta(const struct rawpmu_reader *reader, uint64_t before, uint64_t after)
{
	return (after - before) & reader->mask;
}

/**
 * rawpmu_fence() - let earlier instructions finish before later ones start
 *
 * Put it on both sides of rawpmu_rdpmc() for an exact count. On x86 it is
 * LFENCE. Elsewhere reads are syscalls, and it is a full memory barrier.
 */
static inline __attribute__((__always_inline__)) void
rawpmu_fence(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__asm__ __volatile__("lfence" : : : "memory");
#else
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

#define RAWPMU_MAX_RUNS		1000000

/**
 * struct rawpmu_measurement - what one call of a function adds to one count
 * @minimum: the least of all runs
 * @median: their median
 *
 * Both are %RAWPMU_NOT_COUNTED if no call ran wholly on cores that have the event.
 * The caller allocates it. It may grow at the end, as rawpmu_measure() passes its size.
 */
struct rawpmu_measurement {
	uint64_t minimum;
	uint64_t median;
};

/**
 * rawpmu_measure_sized() - rawpmu_measure() for other languages' bindings
 * @reader: as for rawpmu_measure()
 * @function: likewise
 * @arg: likewise
 * @runs: likewise
 * @results: likewise
 * @size: the bytes of each of @results. Those that the library does not know become zero.
 *
 * Return: as rawpmu_measure(), or -1 with %EINVAL if @size is impossible.
 */
int rawpmu_measure_sized(const struct rawpmu_reader *reader, void (*function)(void *arg), void *arg,
			 unsigned int runs, struct rawpmu_measurement *results, size_t size);

/**
 * rawpmu_measure() - count one call of a short function
 * @reader: from rawpmu_count_self()
 * @function: what to measure
 * @arg: passed to @function
 * @runs: how often to call it, from 1 to %RAWPMU_MAX_RUNS
 * @results: an array that gets one entry for each count of @reader
 *
 * Each call runs between fenced reads, and what a function that only returns
 * would count is subtracted. On a hybrid CPU, a count leaves out the calls that
 * ran on cores without its event.
 *
 * Return: 0, or -1 with errno:
 *
 * - %EINVAL: @runs is out of range.
 * - %ENODATA: the calling thread is not counted.
 * - %EPERM: it may not use RDPMC, as in a child process.
 * - %EIO: someone else has used the counters.
 */
static inline int rawpmu_measure(const struct rawpmu_reader *reader, void (*function)(void *arg),
				 void *arg, unsigned int runs, struct rawpmu_measurement *results)
{
	return rawpmu_measure_sized(reader, function, arg, runs, results, sizeof(*results));
}

/**
 * rawpmu_list_cores() - list each kind of core that has counters
 * @visit: called with each kind's counters and architectural events. The library
 *	allocates its first argument, which is valid only during the call. Its size
 *	includes common_events only on Arm.
 * @arg: passed to @visit
 *
 * It needs no context and no permission.
 *
 * Return: 0, or -1 with %ENOENT if the module is not loaded, or with the error of a
 * netlink socket.
 */
int rawpmu_list_cores(void (*visit)(const struct rawpmu_core_info *core, void *arg), void *arg);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_COUNT_H */
