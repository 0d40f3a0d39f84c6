/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a trace file has defined so far. */
#ifndef FILE_CATALOG_H
#define FILE_CATALOG_H

#include "trace/symbols/objects.h"

#define NR_OPEN_IMAGES	64

/* It owns its items. */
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
	struct objects own;	/* for the fileless ones */
	/* By number. That of the first two leaves out the fileless. */
	struct list objects;
	struct list places;
	struct list functions;
	struct list sources;
	struct list strings;	/* whatever else there is to free */
	/* Those that have an image, oldest first from @nr_opened on. */
	struct object *open[NR_OPEN_IMAGES];
	size_t nr_opened;
};

void catalog_init(struct catalog *catalog, bool lines);
void catalog_free(struct catalog *catalog);

/* These return NULL if memory ran out. This adds a zeroed item. */
void *list_add(struct list *list, size_t size);
struct object *catalog_add_object(struct catalog *catalog, const struct rawpmu_object *recorded,
				  size_t path_length);
const struct rawpmu_place *catalog_add_place(struct catalog *catalog, struct object *object,
					     const struct rawpmu_place *recorded);

#endif /* FILE_CATALOG_H */
