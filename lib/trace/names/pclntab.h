/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Go's table of functions and lines. Its runtime needs it, so strip leaves it in. */
#ifndef NAMES_PCLNTAB_H
#define NAMES_PCLNTAB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where a part starts is an offset in @bytes. */
struct pclntab {
	const uint8_t *bytes;
	size_t size;
	unsigned int version;	/* of the layout, as in Go 1.2, 1.16 and 1.18 */
	size_t word_size;
	size_t pc_size;		/* of a function's address, and of the other half of its entry */
	uint64_t text;		/* from 1.18, what addresses count from; 0 if the table does not say */
	size_t nr_functions;
	uint64_t entries;	/* by address: where a function starts, and where its details are */
	uint64_t details;
	uint64_t names;
	size_t names_size;	/* the last of these bytes is a NUL */
	uint64_t file_offsets;	/* by a file's number */
	uint64_t files;
	uint64_t pc_values;
};

struct go_function {
	uint64_t start;
	uint64_t end;
	uint32_t name;		/* an offset in the names */
};

/* False unless @bytes start with a table. They must outlast it, and may hold anything. */
bool pclntab_open(struct pclntab *table, const void *bytes, size_t size, size_t word_size);

/* False if that entry makes no sense. */
bool pclntab_function(const struct pclntab *table, size_t index, struct go_function *function);

/* The function that has @address. */
bool pclntab_find(const struct pclntab *table, uint64_t address, struct go_function *function);

/* Returns the source file, or NULL. */
const char *pclntab_line(const struct pclntab *table, uint64_t address, uint32_t *line);

#endif /* NAMES_PCLNTAB_H */
