/* SPDX-License-Identifier: GPL-2.0 */
/* From the places of one source to the locations of a profile. */
#ifndef LOCATE_H
#define LOCATE_H

#include "profile/lines.h"

#define FILE_ID_SIZE	(2 * RAWPMU_MAX_BUILD_ID + 1)

/* Its build id, SIZE@TIME without one, or a name in brackets. */
void file_id(const struct rawpmu_object *object, char id[FILE_ID_SIZE]);

static inline struct location location_in(const char *id, const struct rawpmu_place *place)
{
	return (struct location){ id, id[0] == '[' ? 0 : place->offset };
}

/* Whether two paths name one program or library, whatever its folder and version. */
bool is_same_name(const char *path, const char *other);

/* A comment that names a place, or a branch if @from is not NULL. The caller frees it. */
char *name_places(const struct rawpmu_place *from, const struct rawpmu_place *to);

struct located_file {
	char id[FILE_ID_SIZE];
	bool is_loader;
	bool is_seen;		/* these two are the caller's */
	bool has_changed;
};

/* It starts as all zero. */
struct locator {
	struct located_file **files;	/* by the object's id */
	size_t nr_files;
};

struct located_file *locate_file(struct locator *locator, const struct rawpmu_object *object);
struct location locate(struct locator *locator, const struct rawpmu_place *place);

/* Fills in a LINE_BRANCH. False for a branch that says nothing about the program. */
bool locate_branch(struct locator *locator, const struct rawpmu_branch_places *branch, struct line *line);

void locator_clear(struct locator *locator);

#endif /* LOCATE_H */
