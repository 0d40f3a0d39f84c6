/* SPDX-License-Identifier: GPL-2.0 */
/* Compares one thread's records, in order, with what a known program executes. */
#ifndef KNOWN_VERIFY_H
#define KNOWN_VERIFY_H

#include "expect.h"

struct known_rules {
	const char *filter;	/* as for -j; NULL is "any" */
	const char *syscalls;	/* names, as for -e; NULL is all */
	unsigned int stack;	/* entries in the hardware */
	unsigned int depth;	/* as for --depth; 0 is @stack */
	bool gaps;		/* a record flagged gap may have a shorter history */
	bool wrong_path;	/* AMD: the stack may overrun early */
};

/* A record, whichever way it was read. */
struct known_record {
	enum { KNOWN_EXEC, KNOWN_ENTER, KNOWN_EXIT, KNOWN_END } type;
	long nr, ret;
	const char *name;	/* NULL if the source has no names */
	uint64_t ip, args[KNOWN_ARGS];
	bool gap, overrun;
	unsigned int fresh, nr_branches;
	struct known_branch branches[KNOWN_DEPTH_MAX];
};

struct known_verifier {
	const struct known_run *run;
	struct known_rules rules;
	unsigned int kinds;
	bool call_stack;

	enum { AWAIT_EXEC, AWAIT_FIRST, AWAIT_ENTER, AWAIT_EXIT, AWAIT_NOTHING } state;
	size_t next_syscall, next_branch;
	struct known_branch history[KNOWN_DEPTH_MAX];	/* newest first */
	unsigned int length, previous_length;
	uint64_t new_branches;
	unsigned int open_calls;
	bool was_full;

	/* What the last record's counts should be, and how many syscalls they span. */
	struct known_counts counts;
	uint64_t counted_syscalls;

	size_t entries, gaps, shorter;
	char error[256];
};

/* Each returns false at a difference, which @verifier->error then describes. */
bool known_start(struct known_verifier *verifier, const struct known_run *run,
		 const struct known_rules *rules);
bool known_verify(struct known_verifier *verifier, const struct known_record *record);
bool known_finish(struct known_verifier *verifier);

/* Adds one branch to @verifier->history, for checking what is not a record. */
void known_replay(struct known_verifier *verifier, const struct known_branch *branch);

#endif
