/* SPDX-License-Identifier: GPL-2.0 */
/* Counting paths or branches, within a fixed amount of memory. */
#ifndef TALLY_H
#define TALLY_H

#include "rawpmu-symbols.h"

/* One end of a branch. In a file, it is equal across processes whatever their layout. */
struct endpoint {
	const struct rawpmu_place *place;
	uint64_t address;	/* 0 in a file */
};

static inline struct endpoint endpoint_at(const struct rawpmu_place *place, uint64_t address)
{
	return (struct endpoint){ place, place->object->type == RAWPMU_OBJECT_FILE ? 0 : address };
}

/* A syscall's ABI and number in one. */
static inline uint64_t call_as_number(const struct rawpmu_syscall *call)
{
	return (uint64_t)call->abi << 32 | (uint32_t)call->nr;
}

struct tallied {
	struct tallied *next;	/* in its bucket */
	uint64_t hash;
	uint64_t count;
	uint32_t number;	/* in order of first sight */
	uint32_t size;
	uint64_t key[];
};

/* It starts as all zero. */
struct tally {
	struct tallied **buckets;
	struct tallied **all;
	size_t count;
	size_t room;		/* of both arrays */
	size_t bytes;
};

/* Counts a key, which has no padding. NULL if it is new and there is no room, unless forced. */
struct tallied *tally_add(struct tally *tally, const void *key, size_t size, bool force);

/* NULL if the key was never added. */
struct tallied *tally_find(const struct tally *tally, const void *key, size_t size);

void tally_free(struct tally *tally);

#endif /* TALLY_H */
