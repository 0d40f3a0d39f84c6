/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether a branch is one that a program's own code would take, judging by its files alone. */
#ifndef TRACE_FLOW_H
#define TRACE_FLOW_H

#include "code.h"

enum flow {
	FLOW_PROPER,		/* or the files give no way to know */
	FLOW_UNREADABLE,	/* the code at one end cannot be read from its file */
	FLOW_BAD_JUMP,
	FLOW_BAD_CALL,
	FLOW_BAD_RETURN,
	FLOW_NO_MEMORY,
};

/* Offsets are in the files. The answer never changes, so the caller keeps it. */
enum flow flow_check(struct image *from, uint64_t from_offset, struct image *to, uint64_t to_offset);

/* How to find a function's caller. The frame's address is the stack pointer before the call. */
struct frame_rule {
	bool is_from_fp;	/* that address is counted from the frame pointer, not the stack pointer */
	int64_t offset;
	int64_t return_at;	/* where the return address is, from the frame's address */
	int64_t fp_at;		/* likewise the caller's frame pointer, or 0 if it is still in its register */
};

/* For the instruction at @offset. False without unwind data, in the outermost frame, or in an unusual one. */
bool flow_find_frame(struct image *image, uint64_t offset, struct frame_rule *rule);

#endif /* TRACE_FLOW_H */
