// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads objects, names and addresses. */
#include "reader.h"

void *get_string(struct rawpmu_file_reader *reader, struct list *list, size_t offset)
{
	const void *bytes;
	size_t size = get_bytes(reader, UINT16_MAX, &bytes);
	char *item = list_add(list, offset + size + 1);

	if (item)
		memcpy(item + offset, bytes, size);
	else
		note_error(reader, ENOMEM);
	return item;
}

static void *item_at(struct rawpmu_file_reader *reader, const struct list *list, uint64_t index)
{
	if (index < list->count)
		return list->items[index];
	note_error(reader, EBADMSG);
	return NULL;
}

struct object *get_object(struct rawpmu_file_reader *reader)
{
	uint64_t number = get_number(reader, UINT32_MAX);

	if (number < RAWPMU_OBJECT_FILE)
		return &reader->catalog.own.fileless[number];
	return item_at(reader, &reader->catalog.objects, number - RAWPMU_OBJECT_FILE) ?:
	       &reader->catalog.own.fileless[RAWPMU_OBJECT_UNKNOWN];
}

static const struct rawpmu_place *get_new_place(struct rawpmu_file_reader *reader, uint64_t flags)
{
	struct catalog *catalog = &reader->catalog;
	const struct named_function *function =
		item_at(reader, &catalog->functions, get_number(reader, UINT32_MAX));
	struct rawpmu_place place = { .kind = 1U << (flags >> PLACE_KIND_SHIFT & 15) >> 1 };
	const struct rawpmu_place *added;

	place.symbol_offset = get_number(reader, UINT64_MAX);
	if (flags & PLACE_HAS_LINE) {
		place.source = item_at(reader, &catalog->sources, get_number(reader, UINT32_MAX));
		place.line = get_number(reader, UINT32_MAX);
	}
	if (!function || reader->error)
		return NULL;
	place.offset = function->start + place.symbol_offset;
	if (*function->name)
		place.symbol = function->name;
	else
		place.symbol_offset = 0;
	added = catalog_add_place(catalog, function->object, &place);
	if (!added)
		note_error(reader, ENOMEM);
	return added;
}

uint64_t get_address(struct rawpmu_file_reader *reader, const struct rawpmu_place **place)
{
	const struct rawpmu_place *fileless = reader->catalog.own.fileless_places;
	uint64_t first = get_number(reader, UINT32_MAX), number = first >> 1;

	if (first & PLACE_NEW)
		*place = get_new_place(reader, first);
	else if (number < RAWPMU_OBJECT_FILE)
		*place = &fileless[number];
	else
		*place = item_at(reader, &reader->catalog.places, number - RAWPMU_OBJECT_FILE);
	if (!*place)
		*place = &fileless[RAWPMU_OBJECT_UNKNOWN];
	return get_change(reader, reader->version == 1 ? reader->state.bases : base_of(reader, *place)) +
	       (*place)->offset;
}

void read_object(struct rawpmu_file_reader *reader)
{
	struct rawpmu_object object = { .type = RAWPMU_OBJECT_FILE };
	const void *path, *build_id;
	size_t length = get_bytes(reader, UINT16_MAX, &path);

	object.path = path;
	object.build_id_size = get_bytes(reader, RAWPMU_MAX_BUILD_ID, &build_id);
	memcpy(object.build_id, build_id, object.build_id_size);
	object.size = get_number(reader, UINT64_MAX);
	object.mtime_ns = get_number(reader, UINT64_MAX);
	if (reader->at < reader->end)
		object.type = get_number(reader, RAWPMU_OBJECT_FILE);
	if (object.type != RAWPMU_OBJECT_FILE) {
		object = reader->catalog.own.fileless[object.type].public;
		length = strlen(object.path);
	}
	if (!reader->error && !catalog_add_object(&reader->catalog, &object, length))
		note_error(reader, ENOMEM);
}

void read_function(struct rawpmu_file_reader *reader)
{
	struct object *object = get_object(reader);
	uint64_t start = get_number(reader, UINT64_MAX);
	struct named_function *function =
		get_string(reader, &reader->catalog.functions, sizeof(*function));

	if (!function)
		return;
	if (object->public.id < RAWPMU_OBJECT_FILE ||
	    (object->public.type != RAWPMU_OBJECT_FILE && !*function->name))
		note_error(reader, EBADMSG);
	function->object = object;
	function->start = start;
}
