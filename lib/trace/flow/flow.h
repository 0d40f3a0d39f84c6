/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether a branch is one that a program's own code would take, judging by its files alone. */
#ifndef TRACE_FLOW_H
#define TRACE_FLOW_H

#include "code.h"
#include "frame.h"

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

/* For the instruction at @offset. False without unwind data, in the outermost frame, or in an unusual one. */
bool flow_find_frame(struct image *image, uint64_t offset, struct frame_rule *rule);

#endif /* TRACE_FLOW_H */
