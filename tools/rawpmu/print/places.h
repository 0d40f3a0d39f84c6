/* SPDX-License-Identifier: GPL-2.0 */
/* Places as escaped text. Each text is made once, and kept until we exit. */
#ifndef PLACES_H
#define PLACES_H

#include <stdio.h>

#include "common/numbers.h"
#include "rawpmu-words.h"

/* Each text that follows fits in this. */
#define PLACE_TEXT_SIZE	2048

/*
 * Writes "main+0x1c", or without a function "/bin/ls+0x4a10", or without a file
 * "name+0x1c[anon]" or "0x7f00[anon]". A source line follows in brackets. Returns
 * the end, with no NUL.
 */
char *put_place(char *text, const struct rawpmu_place *place, uint64_t address);
void print_place(FILE *file, const struct rawpmu_place *place, uint64_t address);

/* The kind of a branch from there, padded to a column, and then both of its ends. */
#define BRANCH_TEXT_SIZE	(2 * PLACE_TEXT_SIZE + 16)
char *put_branch(char *text, const struct rawpmu_branch *branch,
		 const struct rawpmu_branch_places *places);

#define NR_PLACE_WORDS	(RAWPMU_PLACE_LINE + 1)

/*
 * One part, with no address, valid until the next call of any function here. The
 * function is the file if there is none, and the line may be NULL.
 */
const char *place_word(const struct rawpmu_place *place, enum rawpmu_place_word word);

enum place_role { PLACE_FROM, PLACE_TO, PLACE_IP, NR_PLACE_ROLES };

struct place_text {
	size_t length;
	char text[];	/* with a NUL */
};

/* Its JSON keys, each after a comma. */
const struct place_text *place_json(const struct rawpmu_place *place, enum place_role role);

#endif /* PLACES_H */
