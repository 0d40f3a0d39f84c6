/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The most recent distinct histories, each with its places and a number. Programs
 * repeat their paths, so naming, writing and reading deal with each only once.
 */
#ifndef TRACE_COMMON_HISTORIES_H
#define TRACE_COMMON_HISTORIES_H

#include <stdlib.h>

#include "rawpmu-symbols.h"

/* The trace file format depends on this number. */
#define NR_HISTORIES		4096
#define HISTORY_BUCKET_BITS	13

struct history {
	uint64_t id;		/* counts from 1 */
	uint64_t hash;
	uint64_t next_id;	/* of the next older one in its bucket */
	uint64_t version;	/* the owner's note of when the places are right, or 0 */
	uint32_t users;		/* the table, and each pointer that history_hold() has set */
	uint32_t nr_branches;
	struct rawpmu_branch branches[RAWPMU_MAX_DEPTH];
	/* The owner may set ip and mapped, to hand this out as a record's places. */
	struct rawpmu_places places;
};

/* It starts as all zero. Once it is full, each new history pushes out the oldest. */
struct histories {
	uint64_t last_id;
	struct history *by_id[NR_HISTORIES];
	uint64_t buckets[1 << HISTORY_BUCKET_BITS];	/* the newest id in each */
};

void histories_free(struct histories *table);

/* NULL for 0, or if it has been pushed out. */
static inline struct history *histories_get(const struct histories *table, uint64_t id)
{
	return id && table->last_id - id < NR_HISTORIES ? table->by_id[id % NR_HISTORIES] : NULL;
}

uint64_t history_hash(const struct rawpmu_branch *branches, size_t count);

/* The history with these branches and this version, which must not be 0; or NULL. */
struct history *histories_find(const struct histories *table, uint64_t hash,
			       const struct rawpmu_branch *branches, size_t count, uint64_t version);

/* Finds the history with these branches and places, or adds it. NULL if memory ran out. */
struct history *histories_intern(struct histories *table, uint64_t hash,
				 const struct rawpmu_branch *branches,
				 const struct rawpmu_branch_places *places, size_t count);

/* Adds one for the caller to fill in, which only its id will find. NULL if memory ran out. */
struct history *histories_add(struct histories *table, size_t count);

/* Only for history_hold(). */
void history_free(struct history *history);

/* Sets a pointer that keeps its history even after the table has let go. NULL releases it. */
static inline void history_hold(struct history **holder, struct history *history)
{
	if (history)
		history->users++;
	if (*holder && !--(*holder)->users)
		history_free(*holder);
	*holder = history;
}

#endif /* TRACE_COMMON_HISTORIES_H */
