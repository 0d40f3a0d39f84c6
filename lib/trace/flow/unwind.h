/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file's unwind table, .eh_frame, which strip leaves in. */
#ifndef TRACE_FLOW_UNWIND_H
#define TRACE_FLOW_UNWIND_H

#include "file.h"

/* An entry of the table. It covers a function, a fragment of one, or some assembly. */
struct fde {
	struct extent code;
	bool has_personality;	/* a routine that tells the unwinder where to resume */
	uint64_t lsda;		/* the address of that routine's data, or 0 */
};

/* False if none covers @address. Then its @code is the gap between two entries, or empty. */
bool unwind_find(struct flow_file *file, uint64_t address, struct fde *fde);

/* Whether the entry's data lists @address as a place where an exception is handled. */
bool unwind_lists_landing_pad(struct flow_file *file, const struct fde *fde, uint64_t address);

/* Whether the entry may have landing pads that its own data does not list. */
bool unwind_hides_landing_pads(struct flow_file *file, const struct fde *fde);

#endif /* TRACE_FLOW_UNWIND_H */
