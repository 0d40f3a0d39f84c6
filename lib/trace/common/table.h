/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A hash table from numbers to pointers. It starts as all zero. */
#ifndef TRACE_COMMON_TABLE_H
#define TRACE_COMMON_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HASH_MULTIPLIER	0x9e3779b97f4a7c15ULL

/* -1, 0 or 1, for the comparison functions of tsearch(). */
#define ORDER(a, b)	(((a) > (b)) - ((a) < (b)))

struct table {
	struct table_slot {
		uint64_t key;
		void *value;	/* NULL if the slot is free */
	} *slots;
	size_t room;
	size_t count;
};

static inline size_t table_home_of(const struct table *table, uint64_t key)
{
	return (key * HASH_MULTIPLIER >> 32) & (table->room - 1);
}

/* The key's slot, or the free one where it belongs. The table must have room. */
static inline struct table_slot *table_slot_of(const struct table *table, uint64_t key)
{
	size_t at = table_home_of(table, key);

	while (table->slots[at].value && table->slots[at].key != key)
		at = (at + 1) & (table->room - 1);
	return &table->slots[at];
}

static inline void *table_get(const struct table *table, uint64_t key)
{
	return table->count ? table_slot_of(table, key)->value : NULL;
}

/* The key must be new. False if memory ran out. */
bool table_add(struct table *table, uint64_t key, void *value);

/* Adds a new key with calloc(1, size) as its value, and returns that. NULL if memory ran out. */
void *table_add_zeroed(struct table *table, uint64_t key, size_t size);

/* Returns what the key had, or NULL. */
void *table_take(struct table *table, uint64_t key);

/* Empties the table, giving each value to release() unless that is NULL. */
void table_clear(struct table *table, void (*release)(void *value));

#endif /* TRACE_COMMON_TABLE_H */
