/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of rawpmu guard share. */
#ifndef GUARD_H
#define GUARD_H

#include <stdbool.h>
#include <stdio.h>

#include "rawpmu-gate.h"

#define code_branch_kind guard_branch_kind
#define code_return_is_proper guard_return_is_proper

/* memory.c: the code of a process, while one of its threads waits. */

enum code_origin {
	CODE_NONE,		/* nothing executable is there now */
	CODE_FILE,		/* or the vDSO */
	CODE_UNBACKED,
	CODE_KERNEL,		/* the trampolines of uprobes, and the vsyscall page */
};

struct guard_memory {
	int bytes_fd, pagemap_fd;
	struct code_range *ranges;
	size_t nr_ranges;
};

/* Returns false with errno set. Close it either way. */
bool memory_open(struct guard_memory *memory, pid_t tid);
void memory_close(struct guard_memory *memory);
enum code_origin memory_origin(const struct guard_memory *memory, uint64_t address);

/* Whether it lies in a page of a file that has been written to, as for a breakpoint. */
bool memory_is_patched(const struct guard_memory *memory, uint64_t address);

#define CODE_BEFORE	64
#define CODE_AFTER	16

/* The bytes around an address, which is at bytes[CODE_BEFORE]. */
struct code {
	uint8_t bytes[CODE_BEFORE + CODE_AFTER];
	size_t before, after;	/* how many could be read */
	bool is_64bit;
};

/* False unless at least the byte at the address could be read. */
bool memory_read_code(const struct guard_memory *memory, uint64_t address, struct code *code);

/* code.c: what the instructions at an address are. */

/* The RAWPMU_BRANCH_* of the instruction, or 0. */
uint32_t code_branch_kind(const struct code *code);

/* Whether a return from one to the other is what programs do by design. */
bool code_return_is_proper(const struct code *from, const struct code *to);

/* If the code may follow a call that has a breakpoint on it, that call's length. Otherwise 0. */
size_t code_breakpoint_on_call(const struct code *code);

/* rules.c: judging a history. */

/* In order of rising severity. */
enum guard_rule {
	RULE_NONE,
	RULE_UNBACKED,
	RULE_UNREADABLE,
	RULE_RETURN,
	RULE_GAP,
};

struct finding {
	enum guard_rule rule;
	const struct rawpmu_branch *branch;	/* or NULL */
	uint32_t kind;				/* of the branch */
	int error;				/* for RULE_UNREADABLE */
};

/* The most severe rule that the call breaks. */
struct finding check_call(const struct rawpmu_record *call);

/* report.c: printing a verdict. */

struct report {
	const struct rawpmu_record *call;
	const char *name;
	struct finding finding;
	enum rawpmu_verdict verdict;
};

void report_text(FILE *file, const struct report *report);
void report_json(FILE *file, const struct report *report);

#endif /* GUARD_H */
