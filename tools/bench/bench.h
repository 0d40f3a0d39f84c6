/* SPDX-License-Identifier: GPL-2.0 */
/* What the sections of the benchmark share. A failure ends the program. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <err.h>
#include <rawpmu.h>
#include <unistd.h>

#include "array-size.h"
#include "meter.h"

/* For calls that fail with a negative number: the C library's, and librawpmu's. */
#define MUST(call)	must_not_fail(call, #call)
#define MUST_PMU(call)	((call) < 0 ? errx(1, "%s: %s", #call, rawpmu_error()) : (void)0)
long must_not_fail(long result, const char *call);

/* Both are zeroed. */
void *allocate(size_t size);
void *allocate_shared(size_t size);

struct rawpmu *open_context(void);
/* With no ring. */
struct rawpmu *trace_this_thread(void);
unsigned int recorder_depth(void);
void pin_to_cpu(int cpu);

/* Returns the wait status. */
int wait_for(pid_t pid);
/* They sleep until the process ends. */
void start_threads(unsigned int count);
void run_shell(const char *command);

enum verdict { NO_TARGET, MET, MISSED };

/* Targets are counts, so a time neither meets nor misses one. */
static inline enum verdict judge_counts(bool met)
{
	return !counting ? NO_TARGET : met ? MET : MISSED;
}

void print_row(const char *work, const char *target, enum verdict verdict,
	       const char *measured, ...) __attribute__((format(printf, 4, 5)));

/* Rounded, with commas between the thousands. Valid for the next 15 calls. */
const char *number(double value);

void bench_syscalls(void);
void bench_unchosen(void);
void bench_arguments(void);
void bench_switch(void);
void bench_idle(void);
void bench_counters(void);
void bench_msrs(void);
void bench_memory(void);
void bench_scaling(void);
void bench_histories(void);

#endif
