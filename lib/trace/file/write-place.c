// SPDX-License-Identifier: LGPL-2.1-or-later
/* Writes addresses, and each object, name and place the first time that it is used. */
#include <errno.h>
#include <search.h>

#include "writer.h"

/* This keeps every entry within its room. */
#define LONGEST_STRING		4096

/* A function, or with no object a source file. */
struct name {
	const struct rawpmu_object *object;
	uint64_t start;
	const char *text;
	uint64_t number;
};

static void keep_number(struct rawpmu_file_writer *writer, struct table *numbers, uint32_t id,
			uintptr_t number)
{
	if (!table_add(numbers, id, (void *)number))
		writer->error = ENOMEM;
}

static uint64_t send_object(struct rawpmu_file_writer *writer, const struct rawpmu_object *object)
{
	uint8_t *at = put_string(entry_body(writer), object->path, LONGEST_STRING);

	at = put_bytes(at, object->build_id, object->build_id_size);
	at = put_number(put_number(at, object->size), object->mtime_ns);
	if (object->type != RAWPMU_OBJECT_FILE)
		at = put_number(at, object->type);
	send_entry(writer, ENTRY_OBJECT, at);
	return RAWPMU_OBJECT_FILE + writer->nr_objects++;
}

uint64_t number_object(struct rawpmu_file_writer *writer, const struct rawpmu_object *object)
{
	uintptr_t number = (uintptr_t)table_get(&writer->objects, object->id);

	if (number || object->type != RAWPMU_OBJECT_FILE)
		return number ?: object->type;
	number = send_object(writer, object);
	keep_number(writer, &writer->objects, object->id, number);
	return number;
}

/* Older readers take a function only in an object that has an entry. */
static uint64_t number_functions_object(struct rawpmu_file_writer *writer,
					const struct rawpmu_object *object)
{
	if (object->type >= RAWPMU_OBJECT_FILE)
		return number_object(writer, object);
	if (!writer->named_objects[object->type])
		writer->named_objects[object->type] = send_object(writer, object);
	return writer->named_objects[object->type];
}

static int compare_names(const void *left, const void *right)
{
	const struct name *a = left, *b = right;

	return ORDER((uintptr_t)a->object, (uintptr_t)b->object) ?: ORDER(a->start, b->start) ?:
	       strcmp(a->text, b->text);
}

static uint64_t number_name(struct rawpmu_file_writer *writer, struct name name)
{
	uint8_t *at = entry_body(writer);
	struct name **found, *kept;

	if (writer->last_name && !compare_names(&name, writer->last_name))
		return writer->last_name->number;
	found = tfind(&name, &writer->names, compare_names);
	if (found) {
		writer->last_name = *found;
		return (*found)->number;
	}
	if (name.object) {
		uint64_t object = number_functions_object(writer, name.object);

		at = put_number(put_number(at, object), name.start);
		name.number = writer->nr_functions++;
	} else {
		name.number = writer->nr_sources++;
	}
	send_entry(writer, name.object ? ENTRY_FUNCTION : ENTRY_SOURCE,
		   put_string(at, name.text, LONGEST_STRING));

	kept = malloc(sizeof(*kept));
	if (!kept || !tsearch(memcpy(kept, &name, sizeof(name)), &writer->names, compare_names)) {
		writer->error = ENOMEM;
		free(kept);
	}
	return name.number;
}

static __attribute__((noinline)) uint8_t *
put_new_place(struct rawpmu_file_writer *writer, uint8_t *at, const struct rawpmu_place *place,
	      uint8_t *base)
{
	uint64_t start = place->symbol ? place->offset - place->symbol_offset : 0;

	*base = number_functions_object(writer, place->object) % NR_BASES;
	keep_number(writer, &writer->places, place->id,
		    (RAWPMU_OBJECT_FILE + writer->places.count) * NR_BASES + *base);
	at = put_number(at, PLACE_NEW | (place->source ? PLACE_HAS_LINE : 0) |
			    ffs((int)place->kind) << PLACE_KIND_SHIFT);
	at = put_number(at, number_name(writer, (struct name){
		.object = place->object, .start = start, .text = place->symbol ?: "",
	}));
	at = put_number(at, place->offset - start);
	if (!place->source)
		return at;
	at = put_number(at, number_name(writer, (struct name){ .text = place->source }));
	return put_number(at, place->line);
}

uint8_t *put_address(struct rawpmu_file_writer *writer, uint8_t *at, uint64_t address,
		     const struct rawpmu_place *place, uint8_t *base)
{
	uintptr_t known = (uintptr_t)table_get(&writer->places, place->id);

	if (known) {
		*base = known % NR_BASES;
		at = put_number(at, known / NR_BASES << 1);
	} else if (place->object->type != RAWPMU_OBJECT_FILE && !place->symbol) {
		*base = place->object->type;
		at = put_number(at, place->object->type << 1);
	} else {
		at = put_new_place(writer, at, place, base);
	}
	return put_change(at, &writer->state.bases[*base], address - place->offset);
}
