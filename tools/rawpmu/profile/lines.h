/* SPDX-License-Identifier: GPL-2.0 */
/* A profile is a set of lines. docs/profiles.md says what each means. */
#ifndef LINES_H
#define LINES_H

#include "rawpmu-symbols.h"

/* Stands for the place from which the dynamic loader jumps on, which differs with the CPU. */
#define ID_LOADER	"[loader]"

/* A place that holds in every run. */
struct location {
	const char *id;		/* of a file, or a name in brackets, which has no offset */
	uint64_t offset;
};

enum line_type {
	LINE_ALLOW,		/* to */
	LINE_ALLOW_UNBACKED,
	LINE_BRANCH,		/* number, from, to */
	LINE_FILE,		/* to.id, path */
	LINE_RECORDED,		/* view */
	LINE_SITE,		/* number, to */
	LINE_SYSCALL,		/* number */
	LINE_UNBACKED,
};

/* What a trace shows of a thread. */
struct trace_view {
	uint16_t kinds;		/* RAWPMU_BRANCH_* */
	uint8_t depth;
	bool is_chosen;		/* it has only some syscalls */
};

/* The fields that a type lacks are zero. */
struct line {
	enum line_type type;
	int number;		/* of an x86-64 syscall */
	struct location to;
	struct location from;
	struct trace_view view;
	const char *path;	/* escaped */
	/* These two are no part of its identity. */
	char *comment;		/* at its end, from the # on */
	char *above;		/* whole lines of comment, each with its newline */
};

/* It starts as all zero. */
struct profile {
	void *tree;
	void *texts;		/* ids and paths */
	struct line **lines;	/* in order of addition */
	size_t nr_lines;
	char *head;		/* comments before the version */
	char *tail;		/* and after the last line */
};

/* Returns the profile's own line, which starts without comments. */
struct line *lines_add(struct profile *profile, const struct line *key);

/* These return NULL if there is none. The second takes a branch from anywhere. */
struct line *lines_find(const struct profile *profile, const struct line *key);
struct line *lines_find_target(const struct profile *profile, int number, struct location to);

/* Frees all that it holds, and leaves it empty. */
void lines_clear(struct profile *profile);

#endif /* LINES_H */
