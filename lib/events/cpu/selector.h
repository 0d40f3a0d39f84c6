/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fields of an event selector, under perf's names. */
#ifndef RAWPMU_EVENTS_CPU_SELECTOR_H
#define RAWPMU_EVENTS_CPU_SELECTOR_H

#include "events/cpu/cpu.h"

/* The x86 layout. */
#define SELECTOR_EVENT_AND_UMASK	0xffffULL
#define SELECTOR_USER			(1ULL << 16)
#define SELECTOR_KERNEL			(1ULL << 17)
#define SELECTOR_EDGE			(1ULL << 18)
#define SELECTOR_INTERRUPT		(1ULL << 20)
#define SELECTOR_ANY_THREAD		(1ULL << 21)
#define SELECTOR_ENABLE			(1ULL << 22)
#define SELECTOR_INVERT			(1ULL << 23)
#define SELECTOR_CMASK			(0xffULL << 24)
#define SELECTOR_EQUAL			(1ULL << 36)
#define SELECTOR_UMASK_EXT		(0xffULL << 40)
#define SELECTOR_INTEL_UMASK		(SELECTOR_UMASK_EXT | 0xff00)
#define SELECTOR_AMD_EVENT		0xf000000ffULL

struct selector_field {
	const char *name;
	uint64_t mask;		/* need not be contiguous */
	unsigned int vendors;	/* a bit for each enum vendor that has it */
};

/* The vendor's next field. Pass NULL for the first; NULL follows the last. */
const struct selector_field *selector_next(enum vendor vendor, const struct selector_field *field);

/* NULL if the vendor has no such field. */
const struct selector_field *selector_field(enum vendor vendor, const char *name);

/* Event code and unit mask together. */
uint64_t selector_code_mask(enum vendor vendor);

/* Spreads a value over the mask's bits. False if it does not fit. */
bool selector_put(uint64_t *config, uint64_t mask, uint64_t value);

/* Gathers the mask's bits into a value. */
uint64_t selector_get(uint64_t config, uint64_t mask);

/* Sets a field from what the user typed, or fails with the cause. */
int selector_set(enum vendor vendor, uint64_t *config, const char *name, const char *value);

/* Reads rNNNN or r0xNNNN. */
bool selector_parse_raw(const char *name, uint64_t *config);

#endif
