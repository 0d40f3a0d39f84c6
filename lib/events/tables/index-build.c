// SPDX-License-Identifier: LGPL-2.1-or-later
/* Builds an index in memory. */
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "core/failure.h"
#include "events/tables/index.h"

void index_add(struct index *index, enum index_section section, const void *item, size_t size)
{
	typeof(*index->sections) *to = &index->sections[section];

	if (to->size + size > to->capacity) {
		size_t capacity = 2 * (to->size + size);
		void *data = capacity <= UINT32_MAX ? realloc(to->data, capacity) : NULL;

		if (!data) {
			index->out_of_memory = true;
			return;
		}
		to->data = data;
		to->capacity = capacity;
	}
	memcpy((char *)to->data + to->size, item, size);
	to->size += size;
}

/* Tables share many strings, so each is stored once. */
uint32_t index_add_string(struct index *index, const char *string)
{
	uint32_t offset;

	if (!*string)
		return 0;
	if (!index->pool) {
		index->pool = json_object();
		index_add(index, INDEX_STRINGS, "", 1);
	}
	offset = json_integer_value(json_object_get(index->pool, string));
	if (offset)
		return offset;
	offset = index->sections[INDEX_STRINGS].size;
	index_add(index, INDEX_STRINGS, string, strlen(string) + 1);
	if (json_object_set_new_nocheck(index->pool, string, json_integer(offset)))
		index->out_of_memory = true;
	return offset;
}

int index_check(const struct index *index, const char *path)
{
	return index->out_of_memory ? rawpmu_fail(ENOMEM, "%s: %m", path) : 0;
}

static int by_name(const void *left, const void *right, void *index)
{
	const struct index_event *a = left, *b = right;

	return strcmp(index_string(index, a->name), index_string(index, b->name)) ?:
	       (a->position > b->position) - (a->position < b->position);
}

void index_end_table(struct index *index, const char *name)
{
	struct index_table table = { .name = index_add_string(index, name) };
	struct index_event *events = index->sections[INDEX_EVENTS].data;
	const struct index_table *earlier;

	index_for_each(earlier, index, INDEX_TABLES)
		table.first += earlier->count;
	table.count = index->sections[INDEX_EVENTS].size / sizeof(*events) - table.first;
	for (uint32_t i = 0; i < table.count; i++)
		events[table.first + i].position = i;
	if (table.count)
		qsort_r(events + table.first, table.count, sizeof(*events), by_name, index);
	index_add(index, INDEX_TABLES, &table, sizeof(table));
}
