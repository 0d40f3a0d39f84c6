/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file's functions, by address. They need nothing of the file once they have been read. */
#ifndef FUNCTIONS_H
#define FUNCTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Longer names are cut. */
#define LONGEST_NAME	4000

struct function {
	uint64_t start;
	uint64_t end;
	uint32_t name;		/* an offset in the names */
	bool is_label;		/* it has no size, and @end is its section's */
	bool is_local;
	bool is_stub;		/* in the PLT */
	bool is_untyped : 1;	/* it has neither a size nor a type */
	bool is_chosen : 1;	/* from all that start there */
	bool is_demangled : 1;	/* or that has been tried */
};

/* It starts as all zero. */
struct functions {
	struct function *all;
	uint32_t count;
	uint32_t room;
	/* Indexes of @all, by bucket. A bucket holds a range of addresses, of labels or of the rest. */
	uint32_t *order;
	struct bucket {
		uint32_t first;		/* in @order */
		bool is_sorted;
	} *buckets;
	uint32_t nr_ranges;
	unsigned int range_bits;
	uint64_t lowest;
	uint64_t highest;
	uint32_t names_size;
	uint32_t names_room;
	char *names;
	bool has_slow_symbol;	/* then no more are demangled, as each could be as slow */
};

void functions_empty(struct functions *functions);

/* The bytes that they take. */
size_t functions_size(const struct functions *functions);

/* These make room for so many more, and return its start. NULL if memory ran out. */
struct function *functions_reserve(struct functions *functions, size_t count);
char *functions_reserve_names(struct functions *functions, size_t size);

/* Call it once, after the last has been added. False if memory ran out. */
bool functions_index(struct functions *functions);

const struct function *functions_find(struct functions *functions, uint64_t address);

/* Whether a symbol starts there that has a size or a type, or that other files could use. */
bool functions_has_entry(struct functions *functions, uint64_t address);

/*
 * The name to show for a function that was found, demangled at the first call. It
 * lasts until the next call. NULL if memory ran out.
 */
const char *functions_name(struct functions *functions, const struct function *function);

#endif /* FUNCTIONS_H */
