// SPDX-License-Identifier: LGPL-2.1-or-later
/* No table says which fragments belong together, so any of several signs will do. */
#include <string.h>

#include "fragments.h"
#include "frame.h"

#define MOST_CASES	4096

/* gcc and BOLT add ".cold" or ".warm" to the name, and clang ".cold" or ".__part". */
static size_t stem_length(const char *name)
{
	const char *suffix = strstr(name, ".cold") ?: strstr(name, ".warm") ?: strstr(name, ".__part");

	return suffix ? (size_t)(suffix - name) : strlen(name);
}

static bool share_name(const struct site *a, const struct site *b)
{
	size_t length;

	if (!a->name || !b->name)
		return false;
	length = stem_length(a->name);
	return (a->name[length] || b->name[stem_length(b->name)]) && length == stem_length(b->name) &&
	       !memcmp(a->name, b->name, length);
}

static bool table_lists(struct flow_file *file, uint64_t table, uint64_t address)
{
	for (size_t i = 0; i < MOST_CASES; i++) {
		uint64_t entry = 0;

		if (!flow_file_read(file, table + i * file->word_size, &entry, file->word_size))
			break;
		if (entry == address)
			return true;
	}
	return false;
}

/* A table of offsets is made by the compiler and read-only. One of addresses may hold function pointers. */
static bool is_case_of(const struct site *from, const struct site *to)
{
	uint64_t table = code_jump_table(&from->code);

	return table ? table_lists(from->file, table, to->address) : code_jumps_by_offset(&from->code);
}

/* No call can enter where a frame is already set up. */
static bool starts_with_frame(const struct site *site)
{
	struct frame_rule rule;

	return site->has_fde && frame_find(site->file, site->function.start, &rule) && !frame_is_empty(&rule);
}

static bool share_frame(const struct site *a, const struct site *b)
{
	struct frame_rule one, other;

	return a->has_fde && b->has_fde && frame_find(a->file, a->address, &one) && !frame_is_empty(&one) &&
	       frame_find(b->file, b->address, &other) && one.is_from_fp == other.is_from_fp &&
	       one.offset == other.offset && (starts_with_frame(a) || starts_with_frame(b));
}

/* A jump to its very start could be a tail call. */
static bool jumps_inside(const struct site *site, const struct site *other)
{
	struct extent inside = *site_function(other);

	inside.start += !starts_with_frame(other);
	return site_function_jumps_to(site, &inside);
}

bool fragments_are_joined(const struct site *from, const struct site *to)
{
	return from->file == to->file &&
	       (share_name(from, to) || is_case_of(from, to) || share_frame(from, to) ||
		jumps_inside(to, from) || jumps_inside(from, to));
}
