/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A code cache: a copy of a 64-bit program's code that records its own branches.
 *
 * The program maps the cache's memory, and its threads run there while the tracer adds to
 * it. Its stack and data hold only its own addresses. A thread that needs the tracer
 * executes int3. Wherever it has stopped, cache_locate() gives it back its own registers.
 *
 * The program can write to its frames, so nothing that is read from one is trusted.
 */
#ifndef CACHE_CACHE_H
#define CACHE_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/user.h>

#include "layout.h"
#include "rawpmu.h"

struct cache;

struct cache_mapping {
	uint64_t end;
	bool can_change;	/* with no syscall, so each copy checks itself before it runs */
	bool is_vdso;
};

/* How the cache sees the program. Each call gets the @arg of cache_find_copy(). */
struct cache_program {
	/* False if @address is not executable. */
	bool (*find_mapping)(void *arg, uint64_t address, struct cache_mapping *mapping);
	/* Returns how many bytes could be read. */
	size_t (*read)(void *arg, uint64_t address, void *buffer, size_t size);
	/* The instruction at @ip takes @address. Does an rseq critical section follow? */
	bool (*starts_rseq)(void *arg, uint64_t ip, uint64_t address);
};

/*
 * @memory is CACHE_SIZE zero bytes, which the program has at @base, below 2 GiB.
 * @filter is of RAWPMU_BRANCH_*. Returns NULL without memory.
 *
 * Unless @logs_calls, syscalls are copied as they are, and the tracer must stop the thread at
 * their entry. Call stacks need that.
 */
struct cache *cache_new(const struct cache_program *program, void *memory, uint32_t base,
			uint32_t filter, bool logs_calls);
void cache_free(struct cache *cache);

/*
 * The address of the copy of the code at @ip, which is made if need be. 0 if that
 * instruction cannot be copied, or the cache is full. With @is_target, an indirect branch
 * has missed @ip, and will find it from now on.
 */
uint64_t cache_find_copy(struct cache *cache, uint64_t ip, bool is_target, void *arg);

/* No branch leads into copies of this range any more. */
void cache_invalidate(struct cache *cache, uint64_t start, uint64_t end);

/* A full cache is invalid as a whole, so its running threads soon trap. */
bool cache_is_full(const struct cache *cache);
/* Only when each thread is out of the cache or in a syscall, and its branches have been read. */
void cache_flush(struct cache *cache);

/* When a thread may make a syscall with no stop, leaving it in a frame. */
enum cache_rule {
	CACHE_NEVER,
	CACHE_ALWAYS,
	CACHE_IF_NULL,				/* plus the argument's index */
	CACHE_IF_NO_ADDRESS = CACHE_IF_NULL + 6,	/* in the struct msghdr of argument 1 */
	CACHE_WITH_PATH,			/* plus its index, 0 or 1: a short one, outside /proc */
	CACHE_IF_READ_ONLY = CACHE_WITH_PATH + 2,	/* openat(), with such a path */
	CACHE_IF_NEW_DATA,			/* mmap(), with no address and no PROT_EXEC */
	NR_CACHE_RULES
};

void cache_set_rule(struct cache *cache, uint16_t nr, enum cache_rule rule);
/*
 * For a thread that has trapped at @ip: where it can go on to log its syscall after all. 0
 * unless the trap is that of CACHE_NEVER, at which only rcx is not the program's own.
 */
uint64_t cache_pass_rule(const struct cache *cache, uint64_t ip);

/* What a thread was doing where it stopped. */
enum cache_place {
	CACHE_RUNNING,
	CACHE_LOOKING_UP,	/* the target of an indirect branch */
	CACHE_CHECKING,		/* that the code is still the same */
	CACHE_LOADED_SP,	/* and has yet to record that */
	CACHE_NO_FRAME,		/* for the syscall that comes next */
	CACHE_APPLYING_RULE,	/* to the syscall that comes next */
	CACHE_AT_SYSCALL,	/* its frame says CACHE_ENTERED, but it has yet to enter */
	CACHE_AFTER_SYSCALL,	/* its frame does not say CACHE_LEFT yet */
	CACHE_LOST,		/* the program has tampered with the cache */
};

/*
 * Turns @regs into those that the program would have by itself, bar the GS base. @frame is
 * the one at that base, and gets any branch that was half recorded.
 */
enum cache_place cache_locate(const struct cache *cache, struct cache_frame *frame,
			      struct user_regs_struct *regs);

/* After CACHE_LOOKING_UP: puts the thread back before its branch. False if that is unknown. */
bool cache_undo_branch(const struct cache *cache, struct cache_frame *frame,
		       struct user_regs_struct *regs);

/*
 * Without call_stack: copies a frame's latest branches, up to RAWPMU_MAX_DEPTH, oldest first.
 * Returns how many, or -1 if the program has overwritten them.
 */
int cache_read_branches(const struct cache *cache, const struct cache_frame *frame,
			struct rawpmu_branch *branches);

/* With call_stack: a call, a return, or a look at the stack pointer. */
struct cache_event {
	uint32_t branch;	/* RAWPMU_BRANCH_*, or 0 */
	uint64_t from, to;
	bool loaded_sp;
	uint64_t return_address;
	uint64_t sp_before, sp_after;
};

/* How many of its latest events a frame has. */
unsigned int cache_count_events(const struct cache *cache, const struct cache_frame *frame);
/* @age is 0 for the newest. False if the program has overwritten it. */
bool cache_read_event(const struct cache *cache, const struct cache_frame *frame, unsigned int age,
		      struct cache_event *event);
void cache_clear_frame(const struct cache *cache, struct cache_frame *frame);

#endif /* CACHE_CACHE_H */
