/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names, numbers and files as people type and save them. */
#ifndef RAWPMU_EVENTS_TEXT_H
#define RAWPMU_EVENTS_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))

/* Cuts the blanks off both ends, in place. */
char *text_trim(char *text);

/* ASCII only, so that no locale changes a name. */
void text_lower(char *text);

/* Base 0 means decimal, or hexadecimal after 0x. Sets no error. */
bool text_number(const char *text, int base, uint64_t *value);

/* Returns the file's text without a byte order mark. The caller frees it. */
char *text_read(const char *path);

#define CSV_MAX_CELLS	64

struct csv {
	char *rest;		/* start it at the text, which gets cut up */
	unsigned int line;
	unsigned int nr_cells;
	char *cells[CSV_MAX_CELLS];
};

/* Moves to the next row that is neither empty nor a comment. */
bool csv_next(struct csv *csv);

#endif
