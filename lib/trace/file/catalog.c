// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keeps a trace file's objects and places, and adds the names that it lacks. */
#include <stdlib.h>
#include <string.h>

#include "catalog.h"

void catalog_init(struct catalog *catalog, bool lines)
{
	*catalog = (struct catalog){};
	objects_init(&catalog->own, lines);
}

static void list_free(struct list *list)
{
	for (uint32_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
}

void catalog_free(struct catalog *catalog)
{
	for (uint32_t i = 0; i < catalog->objects.count; i++)
		image_close(((struct object *)catalog->objects.items[i])->image);
	list_free(&catalog->objects);
	list_free(&catalog->places);
	list_free(&catalog->functions);
	list_free(&catalog->sources);
	list_free(&catalog->strings);
}

/* Frees the item if it cannot be kept. The room doubles at each power of two. */
static void *list_keep(struct list *list, void *item)
{
	if (item && !(list->count & (list->count - 1))) {
		void **grown = reallocarray(list->items, 2UL * list->count + 1, sizeof(*grown));

		if (!grown) {
			free(item);
			return NULL;
		}
		list->items = grown;
	}
	if (item)
		list->items[list->count++] = item;
	return item;
}

void *list_add(struct list *list, size_t size)
{
	return list_keep(list, calloc(1, size));
}

/* A build id outlasts copying and reinstalling. Without one, the date must do. */
static bool is_same(const struct rawpmu_object *now, const struct rawpmu_object *recorded)
{
	return now->size == recorded->size &&
	       !memcmp(now->build_id, recorded->build_id, RAWPMU_MAX_BUILD_ID) &&
	       (now->build_id_size || now->mtime_ns == recorded->mtime_ns);
}

/* The object's file, if that is still what was traced. */
static struct image *image_of(struct catalog *catalog, struct object *object)
{
	struct object **oldest = &catalog->open[catalog->nr_opened % NR_OPEN_IMAGES];
	struct rawpmu_object *recorded = &object->public, now = {};
	struct image *image;
	struct stat info;

	if (object->image || recorded->changed || !recorded->size || recorded->path[0] != '/')
		return object->image;
	image = image_open(open_regular(recorded->path, &info));
	if (image)
		image_identify(image, &now);
	if (!is_same(&now, recorded)) {
		recorded->changed = true;
		image_close(image);
		return NULL;
	}

	if (*oldest) {
		image_close((*oldest)->image);
		(*oldest)->image = NULL;
	}
	*oldest = object;
	catalog->nr_opened++;
	object->image = image;
	return image;
}

struct object *catalog_add_object(struct catalog *catalog, const struct rawpmu_object *recorded,
				  size_t path_length)
{
	struct object *object = list_add(&catalog->objects, sizeof(*object) + path_length + 1);

	if (!object)
		return NULL;
	object->public = *recorded;
	object->public.path = memcpy(object + 1, recorded->path, path_length);
	object->public.id = catalog->own.nr_objects++;
	image_of(catalog, object);
	return object;
}

/* A debug file may have been installed since, and lines may be wanted only now. */
static bool complete(struct catalog *catalog, struct object *object, struct rawpmu_place *place)
{
	const char *symbol = place->symbol, *source = place->source;
	struct image *image = image_of(catalog, object);
	bool done = !image || image_describe(image, place, catalog->own.lines);

	if (place->symbol != symbol)
		done &= !!list_keep(&catalog->strings, (char *)place->symbol);
	if (place->source != source)
		done &= !!list_keep(&catalog->strings, (char *)place->source);
	return done;
}

const struct rawpmu_place *catalog_add_place(struct catalog *catalog, struct object *object,
					     const struct rawpmu_place *recorded)
{
	struct rawpmu_place *place = list_add(&catalog->places, sizeof(*place));

	if (!place)
		return NULL;
	*place = *recorded;
	place->object = &object->public;
	place->id = catalog->own.nr_places++;
	if (!catalog->own.lines)
		place->source = NULL;
	if (place->symbol && (place->source || !catalog->own.lines))
		return place;
	return complete(catalog, object, place) ? place : NULL;
}
