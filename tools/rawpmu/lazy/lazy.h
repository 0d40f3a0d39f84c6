/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The command loads each shared library at its first call into it. Loaded at the
 * start, they would cost several times as much as running a small program, and
 * make every fork dearer, though a subcommand needs few of them.
 */
#ifndef LAZY_H
#define LAZY_H

/* stubs.inc lays these two out. */
struct lazy_library {
	void *handle;
	char paths[];		/* to try in turn, each with its NUL; an empty one ends them */
};

struct lazy_call {
	void *function;		/* where the call's stub jumps to */
	struct lazy_library *library;
	char name[];
};

/* Sets a descriptor aside, so that a library can be loaded when there is no other left. */
void lazy_reserve_descriptor(void);

/* For the stubs. Sets and returns the call's function, or ends the process. */
void *lazy_bind(struct lazy_call *call);

#endif /* LAZY_H */
