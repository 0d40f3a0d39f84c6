/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a function's stack frame is like at one instruction, by the unwind table. */
#ifndef TRACE_FLOW_FRAME_H
#define TRACE_FLOW_FRAME_H

#include "file.h"

/* How to find a function's caller. The frame's address is the stack pointer before the call. */
struct frame_rule {
	bool is_from_fp;	/* that address is counted from the frame pointer, not the stack pointer */
	int64_t offset;
	int64_t return_at;	/* where the return address is, from the frame's address */
	int64_t fp_at;		/* likewise the caller's frame pointer, or 0 if it is still in its register */
};

bool frame_find(struct flow_file *file, uint64_t address, struct frame_rule *rule);

/* Whether the frame holds only the return address, as at a function's entry. */
static inline bool frame_is_empty(const struct frame_rule *rule)
{
	return !rule->is_from_fp && rule->offset == -rule->return_at;
}

#endif /* TRACE_FLOW_FRAME_H */
