/* SPDX-License-Identifier: GPL-2.0 */
/* Threads that should have been followed and were not: counting them, and saying why. */
#ifndef UNTRACED_H
#define UNTRACED_H

#include <stdbool.h>
#include <stdio.h>

#include "rawpmu.h"

enum untraced_cause {
	UNTRACED_NONE,
	UNTRACED_AT_LIMIT,
	UNTRACED_NO_MEMORY,
	UNTRACED_CLONE_FLAG,
	UNTRACED_UNKNOWN,	/* in a file of release 0.1.0 */
	UNTRACED_SECURE_EXEC,
	UNTRACED_DISPLACED,
	UNTRACED_BUSY,		/* in a cgroup or the machine; no record shows it */
	NR_UNTRACED_CAUSES
};

/* It starts as all zero. */
struct untraced {
	uint64_t count[NR_UNTRACED_CAUSES];
	uint64_t told[NR_UNTRACED_CAUSES];	/* how many of them the user knows of */
};

/* Why the thread that this record is about goes untraced, or UNTRACED_NONE. */
enum untraced_cause untraced_cause_of(const struct rawpmu_record *record);

/* One word, as in JSON. */
const char *untraced_cause_name(enum untraced_cause cause);

/* The same, and counts that thread. */
enum untraced_cause untraced_add(struct untraced *untraced, const struct rawpmu_record *record);

/* Takes the module's own numbers, which need no records. */
void untraced_ask(struct untraced *untraced, struct rawpmu *pmu);

/* A line on standard error for each cause that is new. */
void untraced_note_first(struct untraced *untraced);

/* The same for each cause with threads that the user does not know of yet. */
void untraced_note_totals(struct untraced *untraced);

/* The totals, as lines of a summary. */
void untraced_print(const struct untraced *untraced, FILE *file, bool json);

#endif /* UNTRACED_H */
