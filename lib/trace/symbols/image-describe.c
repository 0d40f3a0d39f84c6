// SPDX-License-Identifier: LGPL-2.1-or-later
/* Gives a place its function and source line. */
#include <stdio.h>
#include <string.h>

#include "image.h"

/* Longer names are cut. */
#define LONGEST_NAME	4000

/* The address that the linker gave an offset. Segments may share a page, but not a byte. */
static bool address_of(const struct image *image, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = segment.p_vaddr + offset - segment.p_offset;
			return true;
		}
	}
	return false;
}

static bool name_function(const struct image *image, uint64_t address, struct rawpmu_place *place)
{
	const struct function *function = image_find_function(image, address);
	size_t length;
	char *name;

	if (!function)
		return true;
	/* A version follows the '@'. */
	length = strcspn(function->name + 1, "@") + 1;
	if (asprintf(&name, "%.*s%s", (int)(length < LONGEST_NAME ? length : LONGEST_NAME),
		     function->name, function->is_stub ? "@plt" : "") < 0)
		return false;
	place->symbol = name;
	place->symbol_offset = address - function->start;
	return true;
}

bool image_describe(struct image *image, struct rawpmu_place *place, bool lines)
{
	const char *source;
	uint64_t address;

	if (!image->has_functions) {
		image->has_functions = true;
		image->debug = image_find_debug(image, place->object->path);
		if (!image_read_functions(image))
			return false;
		if (!image_is_intact(image))
			image->nr_functions = 0;
	}
	if (!address_of(image, place->offset, &address))
		return true;
	if (!place->symbol && !name_function(image, address, place))
		return false;
	if (!lines || place->source)
		return true;

	source = image_find_line(image->debug ?: image, address, &place->line);
	if (source)
		place->source = strndup(source, LONGEST_NAME);
	return !source || place->source;
}
