/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory that the tracer shares with a program. */
#ifndef CACHE_LAYOUT_H
#define CACHE_LAYOUT_H

#include <stdint.h>

/* Offsets. The program can read and execute all up to the frames, and write to those. */
#define CACHE_TABLE		0		/* by the low 16 bits of a branch's target */
#define CACHE_RULES		(256U << 10)	/* by the low 16 bits of a syscall's number */
#define CACHE_CODE		(320U << 10)
#define CACHE_FRAMES		(28U << 20)
#define CACHE_SIZE		(40U << 20)

/* The history's offset is one byte, so it wraps by itself and no flag changes. */
#define CACHE_HISTORY_SIZE	64
/* With call_stack no event may be lost, so the thread traps after this many. */
#define CACHE_STACK_SIZE	1024
#define CACHE_PATH_SIZE		320

enum cache_call_state { CACHE_UNUSED, CACHE_ENTERED, CACHE_LEFT };

/* As rdtscp gives it. */
struct cache_time {
	uint32_t low, high, processor;
};

struct cache_call {
	uint64_t ip;		/* after the instruction */
	uint64_t nr, args[6], ret;
	struct cache_time entered, left;
	uint32_t state;		/* written last */
	char path[CACHE_PATH_SIZE];
};

/*
 * Where a thread records, at its GS base. A frame has the branches up to one syscall, and
 * that syscall. The thread then moves on by CACHE_FRAME_SIZE.
 */
struct cache_frame {
	uint64_t saved[8];	/* registers that are borrowed, by their numbers */
	uint32_t top;		/* the offset of the next id, in bytes */
	uint32_t unrecorded;	/* the id of the latest indirect branch that the filter drops */
	uint32_t is_last;
	uint32_t may_fault;	/* the thread may read what a syscall points to */
	union {
		struct {
			uint32_t ids[CACHE_HISTORY_SIZE];
			uint64_t targets[CACHE_HISTORY_SIZE];
			struct cache_call call;
		};
		/* With call_stack a thread has one frame, and every syscall stops it. */
		struct {
			uint32_t ids[CACHE_STACK_SIZE];
			uint64_t targets[CACHE_STACK_SIZE];
			uint64_t sps[CACHE_STACK_SIZE];
		} stack;
	};
};

#define CACHE_FRAME_SIZE	(offsetof(struct cache_frame, call) + sizeof(struct cache_call))

#endif /* CACHE_LAYOUT_H */
