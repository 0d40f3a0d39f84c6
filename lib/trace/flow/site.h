/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One end of a branch, and the function that it is in. */
#ifndef TRACE_FLOW_SITE_H
#define TRACE_FLOW_SITE_H

#include "code.h"
#include "unwind.h"

struct site {
	struct code code;
	struct flow_file *file;
	uint64_t address;

	/* site_locate() fills these in. */
	bool has_fde;
	struct fde fde;
	bool is_in_go;
	bool is_in_builtins;	/* V8's, which keep to no rule among themselves */
	struct extent function;	/* from the unwind table or Go's, or empty */

	/* And site_add_symbol() these. It may read all of the file's symbols, so it comes last. */
	struct extent symbol;	/* of one that has a size, or empty */
	const char *name;
};

void site_locate(struct site *site);
void site_add_symbol(struct site *site);

/* Its function, by the tables or else by its symbol. Empty if neither knows. */
static inline const struct extent *site_function(const struct site *site)
{
	return site->function.end ? &site->function : &site->symbol;
}

/* Whether a function starts there, by the tables or the instructions. */
bool site_is_entry(const struct site *site);

/* The same by the symbols, which also know of entries inside a function. */
bool site_is_named_entry(const struct site *site);

/* Whether it is a call of Go's runtime.deferreturn, where a recovered panic resumes. */
bool site_calls_deferreturn(const struct site *site);

/* Whether its own function takes its address, as for __builtin_setjmp(). */
bool site_is_taken_label(const struct site *site);

/* Whether its function has a direct jump to @target. */
bool site_function_jumps_to(const struct site *site, const struct extent *target);

#endif /* TRACE_FLOW_SITE_H */
