/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Symbols
 *
 * These calls turn an address into a place: its file, function, source line and
 * kind of branch. Link with -lrawpmu-trace -lrawpmu.
 *
 * A handle learns what each process has mapped either from its records, through
 * rawpmu_symbols_follow(), or from /proc, through rawpmu_symbols_load(). A call
 * that fails sets errno, and rawpmu_error() says why. One thread at a time may
 * use a handle.
 *
 * Names are bytes that the traced program chose, so escape them for display.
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

/**
 * enum rawpmu_object_type - what is mapped at an address
 * @RAWPMU_OBJECT_UNKNOWN: nothing, or it is not certain what
 * @RAWPMU_OBJECT_ANON: memory that no file backs
 * @RAWPMU_OBJECT_KERNEL: the kernel
 * @RAWPMU_OBJECT_FILE: a file, or code that the kernel maps, such as the vDSO
 */
enum rawpmu_object_type {
	RAWPMU_OBJECT_UNKNOWN,
	RAWPMU_OBJECT_ANON,
	RAWPMU_OBJECT_KERNEL,
	RAWPMU_OBJECT_FILE,
};

/**
 * struct rawpmu_object - a file of code, or one of the three other things at an address
 * @type: which of those
 * @id: counts the handle's objects from 0
 * @path: or a name such as "[unknown]", "[anon]", "[kernel]" or "[vdso]"
 * @size: of the file; 0 if it could not be read
 * @mtime_ns: when the file was last written
 * @build_id_size: 0 if it has no build id
 * @build_id: from its ELF note
 * @changed: only from a trace file: @path now holds something else
 *
 * The library allocates it, and may add fields at the end. It lasts as long as its handle.
 */
struct rawpmu_object {
	enum rawpmu_object_type type;
	uint32_t id;
	const char *path;
	uint64_t size;
	uint64_t mtime_ns;
	uint32_t build_id_size;
	uint8_t build_id[RAWPMU_MAX_BUILD_ID];
	bool changed;
};

/**
 * struct rawpmu_place - an offset in a file, wherever that is loaded
 * @object: the file. An object of another type has one place for all that has no @symbol.
 * @offset: in the file. In another object it is the address, or 0 without a @symbol.
 * @symbol: the function, or NULL. It is demangled unless $RAWPMU_DEMANGLE is 0. Generated
 *	code has it from the process's /tmp/perf-PID.map, and the kernel from /proc/kallsyms.
 * @symbol_offset: from the function's start
 * @source: the source file, with %RAWPMU_SYMBOLS_LINES; or NULL
 * @line: in @source
 * @kind: the RAWPMU_BRANCH_* bit of the instruction there; 0 if it is no branch or not known
 * @id: counts the handle's places from 0
 *
 * The library allocates it, and may add fields at the end. It lasts as long as its handle.
 */
struct rawpmu_place {
	const struct rawpmu_object *object;
	uint64_t offset;
	const char *symbol;
	uint64_t symbol_offset;
	const char *source;
	uint32_t line;
	uint32_t kind;
	uint32_t id;
};

/**
 * struct rawpmu_branch_places - the places of one branch
 * @from: of the branch instruction
 * @to: of its target
 *
 * It is an element of an array, so it is frozen.
 */
struct rawpmu_branch_places {
	const struct rawpmu_place *from;
	const struct rawpmu_place *to;
};

/**
 * struct rawpmu_places - the places of a record's addresses
 * @ip: of its instruction pointer
 * @mapped: what a MAP record maps
 * @branches: one for each of its branches, in the same order
 *
 * No pointer that the record uses is NULL. Callers may keep a copy and pass it
 * to rawpmu_file_write(), so it is frozen.
 */
struct rawpmu_places {
	const struct rawpmu_place *ip;
	const struct rawpmu_object *mapped;
	struct rawpmu_branch_places branches[RAWPMU_MAX_DEPTH];
};

struct rawpmu_symbols;

/* Look up source lines too, which takes much more time and memory. */
#define RAWPMU_SYMBOLS_LINES	(1U << 0)

/**
 * rawpmu_symbols_open() - make a handle for naming addresses
 * @config: that of the records to follow, with %RAWPMU_TRACE_MAPS; only its flags
 *	and filter are read. NULL for a handle that only takes rawpmu_symbols_load().
 * @flags: 0 or %RAWPMU_SYMBOLS_LINES
 *
 * The handle keeps a descriptor open for each file that is mapped, and for the /tmp
 * of each process that has generated code.
 *
 * Return: a handle, which rawpmu_symbols_close() frees; or NULL, with errno EINVAL
 * for unknown @flags or a @config without %RAWPMU_TRACE_MAPS, or ENOMEM.
 */
struct rawpmu_symbols *rawpmu_symbols_open(const struct rawpmu_trace_config *config,
					   unsigned int flags);

/**
 * rawpmu_symbols_close() - free a handle, with its objects and places
 * @symbols: from rawpmu_symbols_open(), or NULL
 */
void rawpmu_symbols_close(struct rawpmu_symbols *symbols);

/**
 * rawpmu_symbols_follow() - find the places of a record
 * @symbols: from rawpmu_symbols_open()
 * @pmu: the context that made the record, or NULL to open mapped files by name
 * @record: pass every record in order, each before the next is read
 *
 * A branch is named by what was mapped when it ran. The branches of a snapshot
 * are named by what is mapped now. Without %RAWPMU_TRACE_DROP, the call may wait
 * until the record is 20 ms old, for the name of generated code to be written. With
 * $DEBUGINFOD_URLS it may wait for a server. A long symbol is demangled in a thread.
 *
 * Return: the places, in a struct that the next call overwrites; or NULL, with
 * errno EINVAL for a record with too many branches, or ENOMEM.
 */
const struct rawpmu_places *rawpmu_symbols_follow(struct rawpmu_symbols *symbols,
						  struct rawpmu *pmu,
						  const struct rawpmu_record *record);

/**
 * rawpmu_symbols_load() - read a process's mappings from /proc
 * @symbols: from rawpmu_symbols_open()
 * @pid: the process
 * @tid: any of its live threads
 *
 * Replaces what was known of the process. Files that stay mapped are not read again.
 *
 * Return: 0, or -1 with no mapping of the process known. errno is ENOENT if the
 * thread is gone, EACCES if the caller may not inspect it, ESRCH if /proc is
 * missing or belongs to another PID namespace, EMFILE or ENOMEM.
 */
int rawpmu_symbols_load(struct rawpmu_symbols *symbols, pid_t pid, pid_t tid);

/**
 * rawpmu_symbols_unload() - forget a process
 * @symbols: from rawpmu_symbols_open()
 * @pid: need not be loaded
 *
 * Closes the files that only it had mapped. Their objects and places stay valid.
 */
void rawpmu_symbols_unload(struct rawpmu_symbols *symbols, pid_t pid);

/**
 * rawpmu_symbols_find() - find the place of one address
 * @symbols: from rawpmu_symbols_open()
 * @pid: a process that was loaded, or whose records are followed
 * @address: in that process, as it is mapped now
 * @map_flags: unless NULL, gets the mapping's RAWPMU_MAP_* flags, or
 *	%RAWPMU_MAP_GONE if no code is known there
 *
 * Return: the place, which the handle owns. It is never NULL: where nothing is
 * known, or memory ran out, its object has the type %RAWPMU_OBJECT_UNKNOWN.
 */
const struct rawpmu_place *rawpmu_symbols_find(struct rawpmu_symbols *symbols, pid_t pid,
					       uint64_t address, uint32_t *map_flags);

/**
 * struct rawpmu_instruction - a decoded instruction
 * @length: in bytes
 * @kind: one RAWPMU_BRANCH_* bit, or 0 unless it is a near branch
 * @displacement: of a direct branch, from the instruction's end
 * @is_syscall: it is syscall, sysenter or int 0x80
 *
 * Callers allocate it, so it is frozen.
 */
struct rawpmu_instruction {
	uint32_t length;
	uint32_t kind;
	int64_t displacement;
	bool is_syscall;
};

/**
 * rawpmu_decode() - decode one x86 instruction
 * @code: starts with the instruction
 * @size: how many bytes may be read there
 * @is_64bit: false for 32-bit code
 * @instruction: gets the result
 *
 * Return: true, or false if the bytes start with no whole and valid instruction.
 * errno is not set.
 */
bool rawpmu_decode(const void *code, size_t size, bool is_64bit,
		   struct rawpmu_instruction *instruction);

/**
 * rawpmu_kind_name() - name a kind of branch
 * @kind: from a &struct rawpmu_place or a &struct rawpmu_instruction
 *
 * Return: "cond", "jump", "ind_jmp", "call", "ind_call", "ret" or "unknown",
 * which is never freed.
 */
const char *rawpmu_kind_name(uint32_t kind);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_SYMBOLS_H */
