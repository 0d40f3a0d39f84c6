/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the writer and the reader of trace files share. docs/trace-format.md is the definition. */
#ifndef FILE_FORMAT_H
#define FILE_FORMAT_H

#include <elf.h>
#include <string.h>

#include "rawpmu-file.h"

#define FILE_MAGIC		"\x89RAWPMU\n"
#define FILE_MAGIC_SIZE		8
#define FILE_VERSION		2

/* An architecture is its ELF machine number. The first release wrote none. */
#define FIRST_MACHINE		EM_X86_64

/* 0 unless the ABI is that of a machine's ordinary programs. */
static inline unsigned int machine_of(enum rawpmu_abi abi)
{
	switch (abi) {
	case RAWPMU_ABI_X86_64:
		return EM_X86_64;
	case RAWPMU_ABI_AARCH64:
		return EM_AARCH64;
	case RAWPMU_ABI_PPC64LE:
		return EM_PPC64;
	default:
		return 0;
	}
}

/* An entry is its type, the size of its body, the body, and a CRC-32 of those. */
#define ENTRY_HEAD_SIZE		3
#define ENTRY_CRC_SIZE		4
#define ENTRY_ROOM		(ENTRY_HEAD_SIZE + UINT16_MAX + ENTRY_CRC_SIZE)

enum entry_type {
	ENTRY_INFO = 1,
	ENTRY_OBJECT,
	ENTRY_FUNCTION,
	ENTRY_SOURCE,
	ENTRY_RECORDS,		/* a block of them; in version 1, a single one */
	ENTRY_END,
	ENTRY_PAYLOADS,		/* of the next record; no longer written */
	ENTRY_BLOCK_PAYLOADS,	/* of the records in the next block */
};

/* A block starts with the complement of its size, which tells a cut from a damaged size. */
#define BLOCK_CHECK_SIZE	2

/* A record starts with a number that says which parts it has. The lowest bits are these. */
enum history_form {
	HISTORY_NONE,
	HISTORY_OF_LANE,
	HISTORY_KNOWN,
	HISTORY_NEW,
};

#define PART_HISTORY		3U
#define PART_SEQ		(1U << 2)
#define PART_THREAD		(1U << 3)
#define PART_IP			(1U << 4)
#define PART_DETAILS		(1U << 5)
#define PART_COUNTS		(1U << 6)
#define ALL_PARTS		((1U << 7) - 1)

/* A branch is 16 bits: its slot, and below that one of these. */
enum branch_form {
	BRANCH_KNOWN,
	BRANCH_NEW,
	BRANCH_MOVED,		/* the slot's places, where their objects were last seen */
};

#define BRANCH_FORM_BITS	2

/* A timing's flags share a number with its cycles, unless they are this much or more. */
#define TIMING_FLAG_BITS	2
#define TIMING_FLAGS_FOLLOW	3U

/* A known place is written as twice its number. A new one starts with these bits. */
#define PLACE_NEW		(1U << 0)
#define PLACE_HAS_LINE		(1U << 1)
#define PLACE_KIND_SHIFT	2	/* then ffs() of its kind */

#endif /* FILE_FORMAT_H */
