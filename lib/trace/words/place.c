// SPDX-License-Identifier: LGPL-2.1-or-later
/* Says where a place is. */
#include "digits.h"
#include "rawpmu-words.h"

const char *rawpmu_place_name(const struct rawpmu_place *place, enum rawpmu_place_word word,
			      char suffix[RAWPMU_PLACE_SUFFIX_SIZE])
{
	*suffix = '\0';
	if (word == RAWPMU_PLACE_LINE) {
		if (place->source)
			put_digits(stpcpy(suffix, ":"), place->line, 10);
		return place->source;
	}
	if (word == RAWPMU_PLACE_FUNCTION && place->symbol) {
		put_digits(stpcpy(suffix, "+0x"), place->symbol_offset, 16);
		return place->symbol;
	}
	if (place->object->type == RAWPMU_OBJECT_FILE)
		put_digits(stpcpy(suffix, "+0x"), place->offset, 16);
	return place->object->path;
}
