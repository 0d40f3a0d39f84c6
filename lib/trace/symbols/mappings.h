/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Mappings that do not overlap, by address. A change takes logarithmic time, and
 * a copy takes constant time and memory.
 */
#ifndef MAPPINGS_H
#define MAPPINGS_H

#include "objects.h"

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	struct object *object;
	uint32_t flags;		/* RAWPMU_MAP_* */
	uint32_t waiting;	/* if dead: how many threads may still report a branch in it */
	uint64_t time;		/* when it was mapped, or if dead, unmapped */
};

/* It starts as all zero, and has its own use of each object. */
struct mappings {
	struct mapping_node *root;
	size_t count;
};

void mappings_empty(struct mappings *mappings);
void mappings_copy(struct mappings *to, const struct mappings *from);

/* The first that ends above the address, or NULL. It lasts until the next change. */
const struct mapping *mappings_first_above(const struct mappings *mappings, uint64_t address);

/* These return false if memory ran out. The range to be added must be free. */
bool mappings_add(struct mappings *mappings, const struct mapping *mapping);
bool mappings_remove(struct mappings *mappings, uint64_t start);

/* Only for mappings that have never been copied. */
void mappings_set_time(struct mappings *mappings, uint64_t time);

#endif /* MAPPINGS_H */
