/* SPDX-License-Identifier: GPL-2.0 */
/* Choices that $SEED alone decides, so that a failure can be repeated. */
#ifndef SUPPORT_SEEDED_H
#define SUPPORT_SEEDED_H

#include "harness.h"

/* A variable's number, or @otherwise if it is not set. */
unsigned long number_from(const char *variable, unsigned long otherwise);

uint64_t any_bits(void);
uint64_t any_below(uint64_t limit);
bool one_in(unsigned int chances);

/* Mostly small, or near a power of two. */
uint64_t any_awkward_number(void);

#define any_of(array)	((array)[any_below(ARRAY_SIZE(array))])

#endif
