/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the cache's files share. The program sees none of it. */
#ifndef CACHE_INTERNAL_H
#define CACHE_INTERNAL_H

#include "cache.h"

/* With CACHE_SIZE, these keep a process's cost within 64 MiB. */
#define MAX_POINTS		(850U << 10)
#define MAX_FRAGMENT_SLOTS	(512U << 10)

#define WINDOW_BYTES		4096
#define WINDOW_SLACK		14	/* for an instruction that starts in the last byte */
#define NR_WINDOWS		32

/* Registers, as instructions number them. */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10 };

enum point_kind {
	POINT_COPY,		/* byte for byte */
	POINT_AT,		/* changes no register */
	POINT_LINK,		/* a jump to the copy of @ip, or int3 while there is none */
	POINT_RELOCATED,	/* borrows @reg to reach its operand */
	POINT_DIRECT,		/* borrows rcx; the next point is its target's link */
	POINT_INDIRECT,		/* borrows rcx and rdx */
	POINT_ENTRY,		/* rdx has a branch's target, and both are saved already */
	POINT_CHECK,		/* borrows rcx and rdx */
	POINT_SP,		/* borrows rcx to record the stack pointer */
	POINT_LOADED_SP,	/* likewise, after an instruction that loaded it */
	POINT_SYSCALL,		/* borrows rcx */
};

/*
 * What the code is for, from here to the next point. A branch's id is its point's index.
 * Code that borrows registers starts by saving them.
 */
struct point {
	uint64_t ip;
	uint32_t at : 26;	/* an offset in the cache's memory */
	uint32_t kind : 6;
	union {
		uint32_t next_link;	/* to the same fragment */
		struct {
			/* From this offset on, the instruction has had its effect. */
			uint8_t done;
			union {
				uint8_t branch;		/* RAWPMU_BRANCH_* */
				uint8_t reg;
			};
			uint16_t size;	/* of the instruction; for a return, of what it pops */
		};
	};
};

/* A place that branches lead to. Its copy runs on until a branch that is always taken. */
struct fragment {
	uint64_t ip;		/* 0 in a free slot */
	uint64_t at : 26;	/* 0 while it has no copy */
	uint64_t links : 21;	/* the latest link's point, or 0 */
	uint64_t size : 14;	/* of the original */
	uint64_t is_refused : 1;
	uint64_t has_entry : 1;	/* the table may lead to it */
};

/* A page of the program's code. */
struct window {
	uint64_t start;
	size_t size;
	uint8_t bytes[WINDOW_BYTES + WINDOW_SLACK];
};

/* Offsets within the code for syscalls, in order. */
struct syscall_code {
	uint32_t start, has_saved, rules, at_syscall, has_result, has_left, has_moved;
	uint8_t by_rule[NR_CACHE_RULES];	/* from @rules */
};

struct cache {
	const struct cache_program *program;
	uint8_t *memory;
	uint32_t base;
	uint32_t filter;
	bool logs_calls;
	uint32_t used;		/* the offset of the next code */
	uint32_t kept;		/* the code before this outlasts a flush */
	bool is_full;
	struct syscall_code syscall;

	struct point *points;	/* in order of offset; the first is unused */
	uint32_t nr_points;
	struct fragment *fragments;	/* a hash table */
	uint32_t nr_fragments, nr_slots;
	struct window windows[NR_WINDOWS];
};

static inline bool keeps_stacks(const struct cache *cache)
{
	return cache->filter & RAWPMU_BRANCH_CALL_STACK;
}

static inline bool is_recorded(const struct cache *cache, uint32_t branch)
{
	if (keeps_stacks(cache))
		return branch & (RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL | RAWPMU_BRANCH_RETURN);
	return branch & cache->filter;
}

static inline void set_top(const struct cache *cache, struct cache_frame *frame, uint32_t top)
{
	frame->top = keeps_stacks(cache) ? top : (uint8_t)top;
}

static inline uint32_t *table_slot(const struct cache *cache, uint64_t ip)
{
	return (uint32_t *)(cache->memory + CACHE_TABLE) + (uint16_t)ip;
}

/* In cache.c. Makes room for so many more, or else the cache is full. It moves the fragments. */
bool cache_reserve(struct cache *cache, uint32_t code, uint32_t points, uint32_t fragments);
/* The slot for @ip, which is free if there is no such fragment. */
struct fragment *fragment_slot(const struct cache *cache, uint64_t ip);
struct fragment *fragment_get(struct cache *cache, uint64_t ip);
/* Makes its links lead to its copy, while other threads run. */
void fragment_connect(struct cache *cache, const struct fragment *fragment);

#endif /* CACHE_INTERNAL_H */
