/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The lines of a perf map, by address. A later line replaces earlier ones, but a
 * record may be older than it. So all are kept, each with when it was written.
 */
#ifndef JIT_LINES_H
#define JIT_LINES_H

#include "trace/common/table.h"

/* Longer names are cut. */
#define LONGEST_JIT_NAME	4000

/* Some time from @from_ns to @until_ns, on the monotonic clock. */
struct period {
	int64_t from_ns;
	int64_t until_ns;
};

struct jit_line {
	uint64_t start;
	uint64_t size;
	struct period written;
	struct jit_line *older;	/* with the same key in the table */
	uint32_t number;	/* counts from 1 */
	char name[];
};

/* It starts as all zero. */
struct jit_lines {
	struct table newest;
	uint64_t levels;	/* bit N is set if some line has the level N */
	uint32_t count;
	size_t bytes;		/* about what they take */
};

/* The lines that an earlier process or program wrote. */
struct stale_lines {
	int64_t until_ns;	/* those that were written by then */
	uint32_t count;		/* and the first so many */
};

struct jit_answer {
	const struct jit_line *line;	/* NULL if none covers the address, or it is not certain which */
	bool depends_on_time;		/* code that ran there later could get another answer */
};

void jit_lines_empty(struct jit_lines *lines);

/*
 * Adds a line, which has no newline and is followed by a NUL. Returns it; or NULL,
 * with errno EINVAL if it is not "START SIZE NAME", or ENOMEM.
 */
struct jit_line *jit_lines_add(struct jit_lines *lines, const char *text, struct period written);

/* Takes back the line that was added last. */
void jit_lines_remove(struct jit_lines *lines, struct jit_line *line);

/* The name of code that ran at that address in that period. */
struct jit_answer jit_lines_find(const struct jit_lines *lines, struct stale_lines stale,
				 uint64_t address, struct period ran);

#endif /* JIT_LINES_H */
