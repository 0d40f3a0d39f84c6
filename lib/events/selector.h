/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fields of an event selector, under perf's names. */
#ifndef RAWPMU_EVENTS_SELECTOR_H
#define RAWPMU_EVENTS_SELECTOR_H

#include "cpu.h"

#define SELECTOR_USER		(1ULL << 16)
#define SELECTOR_KERNEL		(1ULL << 17)
#define SELECTOR_INTERRUPT	(1ULL << 20)
#define SELECTOR_ENABLE		(1ULL << 22)
/* The bits that a counter's owner sets, which config leaves out. */
#define SELECTOR_CONTROL	(SELECTOR_USER | SELECTOR_KERNEL | SELECTOR_INTERRUPT | \
				 SELECTOR_ENABLE)

#define SELECTOR_INTEL_UMASK	0xff000000ff00ULL
#define SELECTOR_AMD_EVENT	0xf000000ffULL

struct selector_field {
	const char *name;
	uint64_t mask;		/* may have a hole */
	unsigned int vendors;
};

/* Walks the fields that the vendor has, from NULL to NULL. */
const struct selector_field *selector_next(enum vendor vendor, const struct selector_field *field);
const struct selector_field *selector_field(enum vendor vendor, const char *name);

/* Event code and unit mask together. */
uint64_t selector_code_mask(enum vendor vendor);

/* Spreads a value over the mask's bits. False if it does not fit. */
bool selector_put(uint64_t *config, uint64_t mask, uint64_t value);
uint64_t selector_get(uint64_t config, uint64_t mask);

/* Sets a field from what the user typed, or fails with the cause. */
int selector_set(enum vendor vendor, uint64_t *config, const char *name, const char *value);

/* Reads rNNNN or r0xNNNN. */
bool selector_parse_raw(const char *name, uint64_t *config);

#endif
