// SPDX-License-Identifier: LGPL-2.1-or-later
/* Gives a place its function and source line. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "image.h"

/* Segments may share a page, but not a byte. */
bool image_address_of(const struct image *image, uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; i < image->nr_segments; i++) {
		const struct segment *segment = &image->segments[i];

		if (offset - segment->offset < segment->size) {
			*address = segment->address + offset - segment->offset;
			return true;
		}
	}
	return false;
}

static inline char *join(struct pool *pool, const char *text, size_t length, const char *suffix)
{
	size_t suffix_size = strlen(suffix) + 1;
	char *copy = pool ? pool_alloc(pool, length + suffix_size) : malloc(length + suffix_size);

	if (copy)
		memcpy(mempcpy(copy, text, length), suffix, suffix_size);
	return copy;
}

static bool name_function(struct image *image, uint64_t address, struct rawpmu_place *place,
			  struct pool *pool)
{
	const struct function *function = functions_find(&image->functions, address);
	const char *name;
	size_t length;

	if (!function)
		return true;
	name = functions_name(&image->functions, function);
	if (!name)
		return false;
	/* A version follows the '@'. */
	length = MIN(strchrnul(name + 1, '@') - name, LONGEST_NAME);
	place->symbol = function->is_stub ? join(pool, name, length, "@plt") :
					    join(pool, name, length, "");
	place->symbol_offset = address - function->start;
	return place->symbol;
}

bool image_read_names(struct image *image, const char *path, bool lines)
{
	if (!image->has_debug && (lines || !image->has_functions)) {
		image->has_debug = true;
		image->debug = image_find_debug(image, path, lines);
	}
	if (!image->has_functions) {
		image->has_functions = true;
		if (!image_read_functions(image))
			return false;
	}
	if (lines)
		image_read_lines(image);
	return true;
}

bool image_describe_in(struct pool *pool, struct image *image, struct rawpmu_place *place,
		       bool lines)
{
	const char *source;
	uint64_t address;

	if (!image_read_names(image, place->object->path, lines && !place->source))
		return false;
	if (!image_address_of(image, place->offset, &address))
		return true;
	if (!place->symbol && !name_function(image, address, place, pool))
		return false;
	if (!lines || place->source)
		return true;

	source = image_find_line(image, address, &place->line);
	if (source)
		place->source = join(pool, source, strnlen(source, LONGEST_NAME), "");
	return !source || place->source;
}
