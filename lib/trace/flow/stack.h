/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the instructions before a branch do to the stack, which tells longjmp() and fibers from other code. */
#ifndef TRACE_FLOW_STACK_H
#define TRACE_FLOW_STACK_H

#include "file.h"

/* Each says more than the one before. */
enum stack_change {
	STACK_KEPT,
	STACK_LOADED,		/* the stack pointer gets a new value */
	STACK_RESTORED,		/* so do all registers that a call preserves */
	STACK_SWITCHED,		/* the old stack pointer is saved first */
};

struct stack_effect {
	enum stack_change change;
	bool has_pushed;	/* the word that is now on top, so a return is a jump in all but name */
};

/* For the straight run of instructions that ends at @branch. */
struct stack_effect stack_effect_before(struct flow_file *file, uint64_t branch);

/* Whether the code at @address soon leaves for another stack, itself or through direct calls. */
bool stack_is_left_after(struct flow_file *file, uint64_t address);

#endif /* TRACE_FLOW_STACK_H */
