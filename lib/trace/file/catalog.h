/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a trace file has defined so far. */
#ifndef FILE_CATALOG_H
#define FILE_CATALOG_H

#include "trace/symbols/objects.h"

#define NR_OPEN_IMAGES	64

/* A growing array that owns its items. */
struct list {
	void **items;
	uint32_t count;
};

struct named_function {
	struct object *object;
	uint64_t start;
	char name[];		/* empty for all of the object's code that has none */
};

struct catalog {
	struct objects own;	/* supplies [unknown], [anon] and [kernel], and the ids */
	/* By their numbers in the file, which for the first two start after those three. */
	struct list objects;
	struct list places;
	struct list functions;
	struct list sources;
	struct list strings;	/* whatever else there is to free */
	/* The objects whose files are open: a ring whose oldest is at @nr_opened. */
	struct object *open[NR_OPEN_IMAGES];
	size_t nr_opened;
};

void catalog_init(struct catalog *catalog, bool lines);
void catalog_free(struct catalog *catalog);

/* These three return NULL if memory ran out. The first adds a zeroed item. */
void *list_add(struct list *list, size_t size);
struct object *catalog_add_object(struct catalog *catalog, const struct rawpmu_object *recorded,
				  size_t path_length);
const struct rawpmu_place *catalog_add_place(struct catalog *catalog, struct object *object,
					     const struct rawpmu_place *recorded);

#endif /* FILE_CATALOG_H */
