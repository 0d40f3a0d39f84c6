/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers by the names that the system's headers give them. */
#ifndef CONSTANTS_H
#define CONSTANTS_H

#include <stdint.h>
#include <string.h>

#include "syscall-abi.h"

/* The processor families whose headers differ. */
#define ON_X86		(1U << RAWPMU_ABI_X86_64)
#define ON_ARM		(1U << RAWPMU_ABI_AARCH64)
#define ON_POWER	(1U << RAWPMU_ABI_PPC64LE)

/* A table of these ends with an empty entry. It has no pointers, so start-up relocates none. */
struct constant {
	uint32_t value;
	uint8_t length;
	uint8_t absent;		/* ON_* */
	char name[34];
};

#define NAMED(name, value)	{ (uint32_t)(value), sizeof(name) - 1, 0, name }
#define CONSTANT(name)		NAMED(#name, name)
/* A trace may be another machine's, so these numbers cannot come from this one's headers. */
#define ONLY(families, name, value)	{ value, sizeof(#name) - 1, (uint8_t)~(families), #name }
#define POWER_DIFFERS(name, usual, power) \
	{ usual, sizeof(#name) - 1, ON_POWER, #name }, \
	{ power, sizeof(#name) - 1, ON_X86 | ON_ARM, #name }

/* The ON_* whose constants count. */
extern unsigned int constants_family;

static inline void use_constants_of(enum rawpmu_abi abi)
{
	constants_family = 1U << abi_native(abi);
}

/* The functions named put_*() need at most 1 KiB of room, and return the end, with no NUL. */

/* NULL if the table lacks it. */
const struct constant *find_constant(const struct constant *table, uint32_t value);

static inline char *put_constant(char *text, const struct constant *constant)
{
	memcpy(text, constant->name, sizeof(constant->name));
	return text + constant->length;
}

/* The value's name, or else its number: in decimal, or for the second in hex. */
char *put_choice(char *text, const struct constant *table, int value);
char *put_hex_choice(char *text, const struct constant *table, uint32_t value);

/*
 * Writes "|NAME" for each flag that is set, and any other bits in hex. A name for
 * several bits must come before the names of its parts.
 */
char *put_more_flags(char *text, const struct constant *table, uint64_t value);

/* The same without the first bar. A name for 0 must be the first in the table. */
char *put_flag_set(char *text, const struct constant *table, uint64_t value);

#endif /* CONSTANTS_H */
