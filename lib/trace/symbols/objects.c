// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keeps one object for each mapped file, and one place for each offset seen in it. */
#include <errno.h>
#include <linux/magic.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "objects.h"
#include "proc-maps.h"

/* Scripts run the same programs again and again, so their functions are kept in between. */
#define MOST_IDLE_BYTES	(16 << 20)
/* A program can generate code for ever, and places are never freed. */
#define MOST_NAMED_BYTES (64 << 20)

void objects_init(struct objects *objects, bool lines)
{
	static const char *const names[] = { "[unknown]", "[anon]", "[kernel]" };

	*objects = (struct objects){
		.nr_objects = RAWPMU_OBJECT_FILE, .nr_places = RAWPMU_OBJECT_FILE, .lines = lines,
	};
	TAILQ_INIT(&objects->idle);
	for (uint32_t type = 0; type < RAWPMU_OBJECT_FILE; type++) {
		struct rawpmu_object *object = &objects->fileless[type].public;

		*object = (struct rawpmu_object){ .type = type, .id = type, .path = names[type] };
		objects->fileless_places[type] = (struct rawpmu_place){ .object = object, .id = type };
	}
}

static void object_free(void *node)
{
	struct object *object = node;

	table_clear(&object->places[false], NULL);
	table_clear(&object->places[true], NULL);
	image_close(object->image);
	free(object);
}

void objects_free(struct objects *objects)
{
	tdestroy(objects->files, object_free);
	table_clear(&objects->named, NULL);
	table_clear(&objects->old_devices, NULL);
	pool_free(&objects->pool);
}

bool objects_avoid_new_fuse(struct objects *objects)
{
	FILE *mounts = fopen("/proc/self/mountinfo", "re");
	unsigned int major, minor;
	bool has_room = true;

	objects->avoids_fuse = true;
	if (!mounts)
		return errno != ENOMEM;
	/* NOLINTNEXTLINE(cert-err34-c): the kernel writes these numbers */
	while (has_room && fscanf(mounts, "%*u %*u %u:%u%*[^\n]", &major, &minor) == 2)
		has_room = table_get(&objects->old_devices, makedev(major, minor)) ||
			   table_add(&objects->old_devices, makedev(major, minor), objects);
	fclose(mounts);
	return has_room;
}

static int compare_inodes(const void *left, const void *right)
{
	const struct object *a = left, *b = right;

	return ORDER(a->inode, b->inode) ?: ORDER(a->device, b->device);
}

static int compare_but_build(const void *left, const void *right)
{
	const struct object *a = left, *b = right;

	return compare_inodes(a, b) ?: ORDER(a->public.mtime_ns, b->public.mtime_ns) ?:
	       ORDER(a->public.size, b->public.size) ?: strcmp(a->public.path, b->public.path);
}

static int compare(const void *left, const void *right)
{
	const struct object *a = left, *b = right;

	return compare_but_build(a, b) ?:
	       memcmp(a->public.build_id, b->public.build_id, RAWPMU_MAX_BUILD_ID);
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* The kernel makes up a file for shared memory. */
static bool is_memory(const char *name)
{
	return starts_with(name, "/dev/zero") || starts_with(name, "/SYSV") ||
	       starts_with(name, "/anon_hugepage") || starts_with(name, "/memfd:");
}

static struct object *add_file(struct objects *objects, const struct object *key)
{
	size_t size = strlen(key->public.path) + 1;
	struct object *object = malloc(sizeof(*object) + size);

	if (!object)
		return NULL;
	*object = *key;
	object->owner = objects;
	object->is_memory = is_memory(key->public.path);
	object->public.path = memcpy(object + 1, key->public.path, size);
	if (!tsearch(object, &objects->files, compare)) {
		free(object);
		return NULL;
	}
	object->public.id = objects->nr_objects++;
	return object;
}

static void end_idling(struct object *object)
{
	TAILQ_REMOVE(&object->owner->idle, object, idle_link);
	object->owner->idle_size -= object->idle_size;
	object->idle_size = 0;
}

static void drop_image(struct object *object)
{
	if (object->idle_size)
		end_idling(object);
	image_close(object->image);
	object->image = NULL;
}

void object_put(struct object *object)
{
	struct objects *objects = object->owner;

	if (object->public.type != RAWPMU_OBJECT_FILE || --object->users || !object->image)
		return;
	object->idle_size = image_suspend(object->image);
	objects->idle_size += object->idle_size;
	TAILQ_INSERT_TAIL(&objects->idle, object, idle_link);
	if (object->image->has_changed || object->idle_size > MOST_IDLE_BYTES)
		drop_image(object);
	while (objects->idle_size > MOST_IDLE_BYTES)
		drop_image(TAILQ_FIRST(&objects->idle));
}

static struct object *object_at_end(const struct rawpmu_branch_places *branches, size_t end)
{
	return object_of(end % 2 ? branches[end / 2].to : branches[end / 2].from);
}

uint64_t objects_pin(const struct rawpmu_branch_places *branches, size_t count)
{
	uint64_t pinned = 0;

	for (size_t end = 0; end < 2 * count; end++) {
		struct object *object = object_at_end(branches, end);

		if (object->image && object->users) {
			object->users++;
			pinned |= 1ULL << end;
		}
	}
	return pinned;
}

void objects_unpin(const struct rawpmu_branch_places *branches, uint64_t pinned)
{
	for (; pinned; pinned &= pinned - 1)
		object_put(object_at_end(branches, __builtin_ctzll(pinned)));
}

/* A FUSE server is asked, and need not answer. */
static bool may_be_on_fuse(int fd)
{
	struct statfs info;

	return fstatfs(fd, &info) || info.f_type == FUSE_SUPER_MAGIC;
}

/* A FUSE server may end right after its program, as an AppImage's does, so we read at once. */
static struct object *add_user(struct object *object)
{
	object->users++;
	if (!object->image || !object->is_on_fuse ||
	    image_read_names(object->image, object->public.path, object->owner->lines))
		return object;
	object_put(object);
	return NULL;
}

/* Takes over the descriptor, if the object needs one. */
static bool resume(struct object *object, int fd)
{
	if (!object->idle_size)
		return false;
	end_idling(object);
	image_resume(object->image, fd);
	return true;
}

/* Takes over the image, which may be NULL. */
static struct object *get_file(struct objects *objects, const char *path, struct image *image)
{
	struct object key = { .public = { .type = RAWPMU_OBJECT_FILE, .path = path } };
	struct object **found, *object;

	if (image) {
		image_identify(image, &key.public);
		key.device = image->opened.st_dev;
		key.inode = image->opened.st_ino;
	}
	found = tfind(&key, &objects->files, compare);
	object = found ? *found : add_file(objects, &key);
	if (object && image && resume(object, image->fd))
		image->fd = -1;
	if (object && image && !object->image) {
		object->image = image;
		object->is_on_fuse = may_be_on_fuse(image->fd);
	} else {
		image_close(image);
	}
	return object ? add_user(object) : NULL;
}

/* Finds the object of a file that was mapped before, with one small read and no parsing. */
static struct object *find_known(struct objects *objects, const char *path, int fd,
				 const struct stat *info)
{
	struct object key = {
		.public = { .path = path, .size = info->st_size, .mtime_ns = nanoseconds(&info->st_mtim) },
		.device = info->st_dev, .inode = info->st_ino,
	};
	struct object **found = tfind(&key, &objects->files, compare_but_build);

	return found && (*found)->image &&
	       image_shares_build_id((*found)->image, &(*found)->public, fd) ? *found : NULL;
}

/* Finds the object of a file that is open for another mapping, so that no other can have its inode. */
static struct object *find_open(struct objects *objects, const char *path, const struct rawpmu_map *map)
{
	struct object key = { .device = makedev(map->dev_major, map->dev_minor), .inode = map->inode };
	struct object **found = tfind(&key, &objects->files, compare_inodes);
	struct object *object = found ? *found : NULL;

	return object && object->users && object->image && !object->is_on_fuse &&
	       !strcmp(path, object->public.path) && image_is_intact(object->image) &&
	       image_shares_build_id(object->image, &object->public, object->image->fd) ? object : NULL;
}

static struct object *get_vdso(struct objects *objects, const struct rawpmu_record *record)
{
	bool is_64bit = record->map.start > UINT32_MAX;
	struct object **vdso = &objects->vdso[is_64bit];

	if (!*vdso) {
		struct image *image = image_open(open_vdso(record, is_64bit));

		/* x32 has a third, which would spoil the one kept for i386. */
		if (!image || image->is_64bit != is_64bit) {
			image_close(image);
			return get_file(objects, "[vdso]", NULL);
		}
		*vdso = get_file(objects, "[vdso]", image);
	}
	if (*vdso)
		(*vdso)->users++;
	return *vdso;
}

/* The kernel's own code, such as [uprobes]. /proc puts the process's own memory in brackets too. */
static bool is_special(const char *name)
{
	return name[0] == '[' && !starts_with(name, "[anon") && !starts_with(name, "[stack") &&
	       !starts_with(name, "[heap");
}

struct object *objects_get(struct objects *objects, struct rawpmu *pmu,
			   const struct rawpmu_record *record)
{
	struct object *anon = &objects->fileless[RAWPMU_OBJECT_ANON];
	bool is_unlinked = record->map.flags & RAWPMU_MAP_UNLINKED;
	const char *name = rawpmu_map_name(record);
	char path[RAWPMU_MAP_NAME_SIZE] = {};
	size_t length = strnlen(name, sizeof(path) - 1);
	struct object *known;
	struct image *image;
	struct stat info;
	int fd;

	if (!(record->map.flags & RAWPMU_MAP_FILE)) {
		memcpy(path, name, length);
		if (!strcmp(path, "[vdso]"))
			return get_vdso(objects, record);
		return is_special(path) ? get_file(objects, path, NULL) : anon;
	}

	if (is_unlinked && has_unlinked_suffix(name))
		length = strrchr(name, ' ') - name;
	memcpy(path, name, length);
	if (objects->avoids_fuse && record->map.flags & RAWPMU_MAP_FUSE &&
	    !table_get(&objects->old_devices, makedev(record->map.dev_major, record->map.dev_minor))) {
		objects->has_avoided_fuse = true;
		return get_file(objects, path, NULL);
	}
	known = find_open(objects, path, &record->map);
	if (known)
		return add_user(known);
	fd = open_mapped_file(pmu, record, &info);
	known = fd < 0 ? NULL : find_known(objects, path, fd, &info);
	if (known) {
		if (!resume(known, fd))
			close(fd);
		return add_user(known);
	}

	image = image_open(fd);
	return !image && is_unlinked && is_memory(name) ? anon : get_file(objects, path, image);
}

static struct rawpmu_place *add_place(struct objects *objects, struct object *object,
				      uint64_t offset, bool with_kind)
{
	struct rawpmu_place *place = pool_alloc(&objects->pool, sizeof(*place));

	if (!place)
		return NULL;
	*place = (struct rawpmu_place){ .object = &object->public, .offset = offset };
	if (with_kind && object->image)
		place->kind = image_kind(object->image, offset);
	if ((object->image &&
	     !image_describe_in(&objects->pool, object->image, place, objects->lines)) ||
	    !table_add(&object->places[with_kind], offset, place))
		return NULL;
	place->id = objects->nr_places++;
	return place;
}

const struct rawpmu_place *objects_place(struct objects *objects, struct object *object,
					 uint64_t offset, bool with_kind)
{
	if (object->public.type != RAWPMU_OBJECT_FILE)
		return &objects->fileless_places[object->public.type];
	return table_get(&object->places[with_kind], offset) ?:
	       add_place(objects, object, offset, with_kind);
}

/* Our own address is in the hash, so that a traced program cannot make it collide. */
static uint64_t hash_named(const struct objects *objects, const struct rawpmu_place *place)
{
	uint64_t hash = (place->offset ^ (uintptr_t)objects) * HASH_MULTIPLIER + place->symbol_offset;

	for (const char *at = place->symbol; *at; at++)
		hash = ((hash ^ hash >> 32) + *at) * HASH_MULTIPLIER;
	return hash;
}

const struct rawpmu_place *objects_find_named(const struct objects *objects,
					      const struct rawpmu_place *wanted)
{
	const struct rawpmu_place *place = table_get(&objects->named, hash_named(objects, wanted));

	return place && place->offset == wanted->offset && place->symbol_offset == wanted->symbol_offset &&
	       !strcmp(place->symbol, wanted->symbol) ? place : NULL;
}

const struct rawpmu_place *objects_named_place(struct objects *objects,
					       const struct rawpmu_place *wanted)
{
	const struct rawpmu_place *plain = &objects->fileless_places[wanted->object->type];
	uint64_t hash = hash_named(objects, wanted);
	size_t size = strlen(wanted->symbol) + 1;
	struct rawpmu_place *place;

	if (table_get(&objects->named, hash))
		return objects_find_named(objects, wanted) ?: plain;
	if (objects->named_size > MOST_NAMED_BYTES)
		return plain;
	place = pool_alloc(&objects->pool, sizeof(*place) + size);
	if (!place || !table_add(&objects->named, hash, place))
		return NULL;
	*place = *wanted;
	place->symbol = memcpy(place + 1, wanted->symbol, size);
	place->id = objects->nr_places++;
	objects->named_size += sizeof(*place) + size;
	return place;
}
