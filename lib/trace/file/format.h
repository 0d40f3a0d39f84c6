/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the writer and the reader of trace files share. docs/trace-format.md is the definition. */
#ifndef FILE_FORMAT_H
#define FILE_FORMAT_H

#include <elf.h>
#include <string.h>

#include "rawpmu-file.h"

#define FILE_MAGIC		"\x89RAWPMU\n"
#define FILE_MAGIC_SIZE		8
#define FILE_VERSION		1

/* An architecture is its ELF machine number. The first release wrote none. */
#define FIRST_MACHINE		EM_X86_64
#ifdef __x86_64__
#define OUR_MACHINE		EM_X86_64
#else
#error "trace files need this architecture's ELF machine number"
#endif

/* An entry is its type, the size of its body, the body, and a CRC-32 of those. */
#define ENTRY_HEAD_SIZE		3
#define ENTRY_CRC_SIZE		4
#define ENTRY_ROOM		(ENTRY_HEAD_SIZE + UINT16_MAX + ENTRY_CRC_SIZE)

enum entry_type {
	ENTRY_INFO = 1,
	ENTRY_OBJECT,
	ENTRY_FUNCTION,
	ENTRY_SOURCE,
	ENTRY_RECORD,
	ENTRY_END,
	ENTRY_PAYLOADS,		/* of the next record */
};

/* A known place is written as twice its number. A new one starts with these bits. */
#define PLACE_NEW		(1U << 0)
#define PLACE_HAS_LINE		(1U << 1)
#define PLACE_KIND_SHIFT	2	/* then ffs() of its kind */

/* Writer and reader keep the same tables of recent values. A collision only costs bytes. */
#define NR_LANES		4096
#define NR_EDGES		8192
#define DETAIL_WORDS		8

/* The previous record among the threads whose ids are equal modulo NR_LANES. */
struct lane {
	uint64_t pid;
	uint64_t details[DETAIL_WORDS];
	uint32_t nr_branches;
	struct rawpmu_branch branches[RAWPMU_MAX_DEPTH];
	struct rawpmu_branch_places places[RAWPMU_MAX_DEPTH];
	struct rawpmu_timing timings[RAWPMU_MAX_DEPTH];
};

struct edge {
	struct rawpmu_branch branch;
	struct rawpmu_branch_places places;
};

struct file_state {
	uint64_t seq;
	uint64_t time_ns;
	uint64_t base;		/* the last address that was written in full, less its offset */
	struct lane lanes[NR_LANES];
	struct edge edges[NR_EDGES];
};

_Static_assert(sizeof(struct rawpmu_syscall) == DETAIL_WORDS * sizeof(uint64_t) &&
	       offsetof(struct rawpmu_record, syscall) + sizeof(struct rawpmu_syscall) ==
	       sizeof(struct rawpmu_record), "a longer record needs more in the file");

#endif /* FILE_FORMAT_H */
