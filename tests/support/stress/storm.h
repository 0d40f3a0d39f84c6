/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The storm, guest/races/storm.c, has several processes race with the module at once.
 * Each of these actors calls one function, its turn, over and over. This is what they share.
 */
#ifndef SUPPORT_STORM_H
#define SUPPORT_STORM_H

#include <stdatomic.h>

#include "tracing.h"

#define STORM_CPUS	4
#define TRACERS		2

/* What must happen $ROUNDS times before the storm ends, so that none is left to chance. */
enum goal {
	EXACT_RUN, FLAGGED_RECORD, EXACT_HOPS, EXACT_SNAPSHOT, EXACT_COUNT,
	SAW_FORK, SAW_SECOND_THREADS_EXEC, SAW_EXIT, SAW_KILL,
	DETACHED, CLOSED, TRACER_KILLED,
	CLAIMED, WROTE, PERF_RAN, REPLUGGED, UNLOAD_REFUSED, RELOADED, SLEPT,
	NR_GOALS
};

struct storm {
	atomic_int goals[NR_GOALS];
	int rounds;
	atomic_long pace_ms;	/* how long the known program last took */
	atomic_int freezes;	/* suspends begun, whether or not they succeeded */
	atomic_bool over;
	atomic_bool lull;	/* actors close their contexts, so that rmmod can succeed */

	/* Process ids, or 0. */
	atomic_int witness, family, tracers[TRACERS];
	atomic_int attached;	/* the latest family to get a tracer */
};

extern struct storm *storm;

/* A number below @choices, from the actor's own seeded sequence. */
unsigned int pick(unsigned int choices);

/* Sleeps for up to @most thousandths of pace_ms, so that slow kernels see the same mix. */
void nap(unsigned int most);

/* Whether @goal has yet to happen often enough. Actors prefer those, to end the storm sooner. */
bool is_wanted(enum goal goal);

/* NULL if the module is gone, or about to go. */
struct rawpmu *open_in_storm(void);

/* Runs @body in a child, whose id is in *@slot meanwhile. True if SIGKILL ended it. */
bool run_killable(void (*body)(void), atomic_int *slot);

/* False if @call failed with one of the errors that follow. Any other fails the test. */
#define happened(call, ...) \
	check_outcome((call), (const int []){ __VA_ARGS__, 0 }, #call, __FILE__, __LINE__)
bool check_outcome(long result, const int *errors, const char *call, const char *file, int line);

/* The turns in storm-tracing.c. */
void trace_the_witness(void);
void snapshot_the_witness(void);
void raise_a_family(void);
void trace_the_family(void);

#endif
