/* SPDX-License-Identifier: GPL-2.0 */
/* Branch filters by perf's names. */
#ifndef FILTER_H
#define FILTER_H

#include <stdint.h>

struct filter_name {
	const char *name;
	uint32_t bits;		/* RAWPMU_BRANCH_* */
};

/* Broader ones come first, and an empty entry ends it. */
extern const struct filter_name filter_names[];

/* What -j asked for. */
struct filter {
	uint32_t bits;
	uint32_t named;		/* bit N for filter_names[N] */
};

/* Adds a list of names. A wrong name or combination is a usage error. */
void filter_parse(struct filter *filter, const char *list);

/* The first name asked for that needs more than these bits, or NULL. */
const char *filter_lacking(const struct filter *filter, uint32_t supported);

/* Takes the broadest name that fits out of the bits. Returns NULL when none does. */
const char *filter_take_name(uint32_t *bits);

#endif /* FILTER_H */
