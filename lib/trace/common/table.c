// SPDX-License-Identifier: LGPL-2.1-or-later
/* Open addressing with linear probing. */
#include <stdlib.h>

#include "table.h"

/* Below this, moving the keys again costs more than the memory that it would save. */
#define SMALL_ROOM	1024

static bool grow(struct table *table)
{
	size_t factor = table->room < SMALL_ROOM ? 4 : 2;
	struct table grown = { .room = table->room ? factor * table->room : 16, .count = table->count };

	grown.slots = calloc(grown.room, sizeof(*grown.slots));
	if (!grown.slots)
		return false;
	for (size_t i = 0; i < table->room; i++) {
		if (table->slots[i].value)
			*table_slot_of(&grown, table->slots[i].key) = table->slots[i];
	}
	free(table->slots);
	*table = grown;
	return true;
}

bool table_add(struct table *table, uint64_t key, void *value)
{
	if (2 * table->count >= table->room && !grow(table))
		return false;
	*table_slot_of(table, key) = (struct table_slot){ key, value };
	table->count++;
	return true;
}

void *table_add_zeroed(struct table *table, uint64_t key, size_t size)
{
	void *value = calloc(1, size);

	if (value && table_add(table, key, value))
		return value;
	free(value);
	return NULL;
}

void *table_take(struct table *table, uint64_t key)
{
	void *value = table_get(table, key);
	size_t mask = table->room - 1, hole;

	if (!value)
		return NULL;
	/* A later key that had to pass this slot moves into it. */
	hole = table_slot_of(table, key) - table->slots;
	for (size_t at = (hole + 1) & mask; table->slots[at].value; at = (at + 1) & mask) {
		size_t home = table_home_of(table, table->slots[at].key);

		if (((at - home) & mask) >= ((at - hole) & mask)) {
			table->slots[hole] = table->slots[at];
			hole = at;
		}
	}
	table->slots[hole].value = NULL;
	table->count--;
	return value;
}

void table_clear(struct table *table, void (*release)(void *value))
{
	for (size_t i = 0; release && i < table->room; i++) {
		if (table->slots[i].value)
			release(table->slots[i].value);
	}
	free(table->slots);
	*table = (struct table){};
}
