/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A process's executable mappings. A branch is reported some time after it ran,
 * when its code may be gone or replaced, so dead mappings are kept for a while.
 * Time is measured in records.
 */
#ifndef SPACE_H
#define SPACE_H

#include "mappings.h"

/* Whether its instructions may differ from those of its file. */
static inline bool may_be_rewritten(const struct mapping *mapping)
{
	return mapping->flags & (RAWPMU_MAP_WRITABLE | RAWPMU_MAP_MODIFIED);
}

struct dead_mappings {
	struct mapping *all;
	size_t count;
};

/* It starts as all zero. */
struct space {
	struct mappings live;
	struct dead_mappings dead;	/* by time */
	/* Covers the addresses and the latest time of all dead mappings that were dropped. */
	struct mapping forgotten;
	uint32_t nr_threads;
};

void space_empty(struct space *space);

/* These three return false if memory ran out. */
bool space_copy(struct space *to, const struct space *from);

/* Puts the mapping in its range, taking over its use of the object. With no object it unmaps. */
bool space_replace(struct space *space, const struct mapping *mapping);

/* Notes that until the time of @range it may have held other code, for which @unknown stands. */
bool space_mark_unknown(struct space *space, const struct mapping *range, struct object *unknown);

/* A thread has reported all that it ran between these times. */
void space_reported(struct space *space, uint64_t since, uint64_t until);

const struct mapping *space_find(const struct space *space, uint64_t address);

/* What was at the address after that time, or NULL. Sets @ambiguous if that was several things. */
const struct mapping *space_find_since(const struct space *space, uint64_t address, uint64_t since,
				       bool *ambiguous);

#endif /* SPACE_H */
