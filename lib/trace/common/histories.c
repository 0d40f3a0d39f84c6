// SPDX-License-Identifier: LGPL-2.1-or-later
/* A ring of histories by id, with hash chains that run from newer ids to older ones. */
#include <string.h>

#include "histories.h"
#include "table.h"

/* A history that lies deeper is added again, so no input can make a search slow. */
#define LONGEST_CHAIN	8

void history_free(struct history *history)
{
	free(history);
}

void histories_free(struct histories *table)
{
	for (uint64_t id = table->last_id; histories_get(table, id); id--)
		history_hold(&table->by_id[id % NR_HISTORIES], NULL);
}

/* A branch's target nearly always follows from the source of the next, so one target is enough. */
uint64_t history_hash(const struct rawpmu_branch *branches, size_t count)
{
	uint64_t hash = count ? branches->to : 0;

#pragma GCC unroll 16
	for (size_t i = 0; i < count; i++)
		hash = (hash << 11 | hash >> 53) + branches[i].from;
	return (hash ^ hash >> 32) * HASH_MULTIPLIER;
}

static size_t bucket_of(uint64_t hash)
{
	return hash >> (64 - HISTORY_BUCKET_BITS);
}

/* Goes by the places, or without them by the version. */
static inline struct history *search(const struct histories *table, uint64_t hash,
				     const struct rawpmu_branch *branches,
				     const struct rawpmu_branch_places *places, size_t count,
				     uint64_t version)
{
	struct history *history = histories_get(table, table->buckets[bucket_of(hash)]);

	for (int i = 0; history && i < LONGEST_CHAIN; i++) {
		if (history->hash == hash && history->nr_branches == count &&
		    (places ? !memcmp(history->places.branches, places, count * sizeof(*places)) :
			      history->version == version) &&
		    !memcmp(history->branches, branches, count * sizeof(*branches)))
			return history;
		history = histories_get(table, history->next_id);
	}
	return NULL;
}

struct history *histories_find(const struct histories *table, uint64_t hash,
			       const struct rawpmu_branch *branches, size_t count, uint64_t version)
{
	return search(table, hash, branches, NULL, count, version);
}

struct history *histories_add(struct histories *table, size_t count)
{
	struct history **slot = &table->by_id[(table->last_id + 1) % NR_HISTORIES];
	struct history *history = *slot;

	if (!history || history->users > 1) {
		history = malloc(sizeof(*history));
		if (!history)
			return NULL;
		history->users = 0;
		history_hold(slot, history);
	}
	history->id = ++table->last_id;
	history->version = 0;
	history->nr_branches = count;
	return history;
}

struct history *histories_intern(struct histories *table, uint64_t hash,
				 const struct rawpmu_branch *branches,
				 const struct rawpmu_branch_places *places, size_t count)
{
	struct history *history = search(table, hash, branches, places, count, 0);
	uint64_t *bucket = &table->buckets[bucket_of(hash)];

	if (history)
		return history;
	history = histories_add(table, count);
	if (!history)
		return NULL;
	memcpy(history->branches, branches, count * sizeof(*branches));
	memcpy(history->places.branches, places, count * sizeof(*places));
	history->hash = hash;
	history->next_id = *bucket;
	*bucket = history->id;
	return history;
}
