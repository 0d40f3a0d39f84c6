/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * From addresses to files, functions, source lines and kinds of branch. Calls
 * fail as those of rawpmu.h do, and one thread at a time may use a handle.
 *
 * Names are bytes that the traced program chose: escape them for display.
 */
#ifndef RAWPMU_SYMBOLS_H
#define RAWPMU_SYMBOLS_H

#include <rawpmu.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define RAWPMU_MAX_BUILD_ID	32

enum rawpmu_object_type {
	RAWPMU_OBJECT_UNKNOWN,	/* nothing is mapped there, or we cannot be sure what */
	RAWPMU_OBJECT_ANON,	/* memory that no file backs */
	RAWPMU_OBJECT_KERNEL,
	RAWPMU_OBJECT_FILE,	/* or code that the kernel maps, such as the vDSO */
};

/*
 * The library owns the next three structures, and adds fields only at the end.
 * Objects and places last as long as their handle.
 */
struct rawpmu_object {
	enum rawpmu_object_type type;
	uint32_t id;		/* counts the handle's objects from 0 */
	const char *path;	/* or "[unknown]", "[anon]", "[kernel]", "[vdso]" and such */
	uint64_t size;		/* 0 if the file could not be read */
	uint64_t mtime_ns;
	uint32_t build_id_size;
	uint8_t build_id[RAWPMU_MAX_BUILD_ID];
	bool changed;		/* from a trace file: the path now holds something else */
};

/* An offset in a file, wherever that is loaded. Each other type of object has one place. */
struct rawpmu_place {
	const struct rawpmu_object *object;
	uint64_t offset;
	const char *symbol;	/* the function, or NULL */
	uint64_t symbol_offset;
	const char *source;	/* with RAWPMU_SYMBOLS_LINES, or NULL */
	uint32_t line;
	uint32_t kind;		/* the RAWPMU_BRANCH_* of the file's instruction; 0 if unsure */
	uint32_t id;		/* counts the handle's places from 0 */
};

struct rawpmu_branch_places {
	const struct rawpmu_place *from;
	const struct rawpmu_place *to;
};

/* A record's addresses. No pointer in use is NULL. */
struct rawpmu_places {
	const struct rawpmu_place *ip;
	const struct rawpmu_object *mapped;	/* by a MAP record */
	struct rawpmu_branch_places branches[RAWPMU_MAX_DEPTH];
};

struct rawpmu_symbols;

/* Look up source lines too, which takes much more time and memory. */
#define RAWPMU_SYMBOLS_LINES	(1U << 0)

/*
 * config is that of the records to follow, and has RAWPMU_TRACE_MAPS. It is NULL
 * for a handle that only takes rawpmu_symbols_load().
 */
struct rawpmu_symbols *rawpmu_symbols_open(const struct rawpmu_trace_config *config,
					   unsigned int flags);

/* Accepts NULL. */
void rawpmu_symbols_close(struct rawpmu_symbols *symbols);

/*
 * Takes each record in order, before the next is read, and places each branch
 * by what was mapped when it ran. A snapshot is placed by what is mapped now.
 * pmu is the records' context, or NULL to open files by name. The result is
 * valid until the next call.
 */
const struct rawpmu_places *rawpmu_symbols_follow(struct rawpmu_symbols *symbols,
						  struct rawpmu *pmu,
						  const struct rawpmu_record *record);

/*
 * Replaces what is known of a process with what /proc says of it now. tid is any
 * of its live threads. Files that stay mapped are not read again.
 */
int rawpmu_symbols_load(struct rawpmu_symbols *symbols, pid_t pid, pid_t tid);

/* Forgets a loaded process, and closes the files that only it had mapped. */
void rawpmu_symbols_unload(struct rawpmu_symbols *symbols, pid_t pid);

/*
 * What is at an address now. Unless NULL, map_flags gets the mapping's
 * RAWPMU_MAP_*, or RAWPMU_MAP_GONE if no code is known there.
 */
const struct rawpmu_place *rawpmu_symbols_find(struct rawpmu_symbols *symbols, pid_t pid,
					       uint64_t address, uint32_t *map_flags);

struct rawpmu_instruction {
	uint32_t length;
	uint32_t kind;		/* one RAWPMU_BRANCH_*, or 0 unless it is a near branch */
	int64_t displacement;	/* of a direct branch, from the instruction's end */
	bool is_syscall;	/* syscall, sysenter or int 0x80 */
};

/* Decodes the instruction that starts the bytes. False if there is none. */
bool rawpmu_decode(const void *code, size_t size, bool is_64bit,
		   struct rawpmu_instruction *instruction);

/* "cond", "jump", "ind_jmp", "call", "ind_call", "ret" or "unknown". */
const char *rawpmu_kind_name(uint32_t kind);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_SYMBOLS_H */
