/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files that were ever mapped, and the places seen in them. */
#ifndef OBJECTS_H
#define OBJECTS_H

#include <sys/queue.h>

#include "image.h"
#include "trace/common/table.h"

struct object {
	struct rawpmu_object public;
	dev_t device;
	ino_t inode;
	struct table places[2];	/* by offset: without a kind, and with one */
	unsigned int users;	/* how many mappings have it */
	struct image *image;	/* suspended or NULL while it has no users, so that umount works */
	bool is_on_fuse;
	bool is_memory;		/* the kernel made its file up, as for a memfd */
	struct objects *owner;
	size_t idle_size;	/* of its image, if that is suspended */

	TAILQ_ENTRY(object) idle_link;
};

TAILQ_HEAD(object_list, object);

struct objects {
	void *files;		/* a tsearch() tree */
	/* By type. Their ids are their types too. */
	struct object fileless[RAWPMU_OBJECT_FILE];
	struct rawpmu_place fileless_places[RAWPMU_OBJECT_FILE];
	struct table named;	/* the places with a name in those, by a hash */
	size_t named_size;
	struct object *vdso[2];	/* 32-bit, 64-bit */
	struct object_list idle;	/* those with a suspended image, oldest first */
	size_t idle_size;
	struct pool pool;	/* has the places and their strings */
	uint32_t nr_objects;
	uint32_t nr_places;
	bool lines;
	/* For objects_avoid_new_fuse(). */
	bool avoids_fuse;
	bool has_avoided_fuse;
	struct table old_devices;
};

static inline struct object *object_of(const struct rawpmu_place *place)
{
	return (struct object *)place->object;
}

void objects_init(struct objects *objects, bool lines);
void objects_free(struct objects *objects);

/*
 * Files on FUSE that is mounted from now on get no image, since its server may be waiting
 * for us. False if memory ran out.
 */
bool objects_avoid_new_fuse(struct objects *objects);

/* What a MAP record maps, with one more user. NULL if memory ran out. */
struct object *objects_get(struct objects *objects, struct rawpmu *pmu,
			   const struct rawpmu_record *record);
void object_put(struct object *object);

/* Keeps the open files of a history open. Returns a bit for each end that the second must let go of. */
uint64_t objects_pin(const struct rawpmu_branch_places *branches, size_t count);
void objects_unpin(const struct rawpmu_branch_places *branches, uint64_t pinned);

/* NULL if memory ran out. */
const struct rawpmu_place *objects_place(struct objects *objects, struct object *object,
					 uint64_t offset, bool with_kind);

/*
 * The place that equals one with a symbol in no file; the second adds it if need be. That
 * gives the object's plain place if there are too many, and NULL if memory ran out.
 */
const struct rawpmu_place *objects_find_named(const struct objects *objects,
					      const struct rawpmu_place *wanted);
const struct rawpmu_place *objects_named_place(struct objects *objects,
					       const struct rawpmu_place *wanted);

/* mapped-file.c. These return a descriptor, or -1 unless the file is certainly the mapped one. */
int open_mapped_file(struct rawpmu *pmu, const struct rawpmu_record *record, struct stat *info);
int open_vdso(const struct rawpmu_record *record, bool is_64bit);

#endif /* OBJECTS_H */
