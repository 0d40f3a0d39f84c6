/* SPDX-License-Identifier: GPL-2.0 */
/* What a known program executes, as read from its .expect file (see README.md). */
#ifndef KNOWN_EXPECT_H
#define KNOWN_EXPECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KNOWN_ARGS	6
#define KNOWN_DEPTH_MAX	64

enum known_kind {
	KNOWN_COND,
	KNOWN_JUMP,
	KNOWN_IND_JUMP,
	KNOWN_CALL,
	KNOWN_IND_CALL,
	KNOWN_RET,
	KNOWN_KINDS
};

extern const char *const known_kind_names[KNOWN_KINDS];

struct known_branch {
	uint64_t from, to;
	enum known_kind kind;
};

/* A syscall instruction counts as an instruction, but not as a branch. */
struct known_counts {
	uint64_t instructions, branches, taken;
};

struct known_syscall {
	int nr, abi;
	char name[32];
	uint64_t ip, args[KNOWN_ARGS];
	bool ret_known;
	long ret;
	struct known_counts counts;	/* since the previous syscall, this one included */
	size_t branches_before;		/* entries of known_run.branches */
};

struct known_run {
	uint64_t text_start, text_end;
	struct known_branch *branches;
	struct known_syscall *syscalls;
	size_t nr_branches, nr_syscalls;
	struct known_counts total;
};

/* Exits with status 2 and a message if the file is missing or malformed. */
void known_load(struct known_run *run, const char *path);

#endif
