/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names of a process's generated code, from its /tmp/perf-PID.map. */
#ifndef JIT_JIT_H
#define JIT_JIT_H

#include <sys/syscall.h>

#include "map-file.h"
#include "rawpmu-args.h"

/* What all processes share. It starts as all zero. */
struct jit_limits {
	size_t bytes;		/* of all lines */
	int64_t next_wait_ns;	/* nobody waits for a line before then */
};

/* It starts as all zero but for the owner's pid. */
struct jit {
	bool is_active;		/* it has had generated code since its last exec */
	struct map_owner owner;
	struct map_file *file;	/* or NULL */
	bool is_guessed;	/* the process had gone when its /tmp was wanted */
	int64_t next_search_ns;	/* for its /tmp, which it may change before it writes the map */
	int64_t checked_ns;
	uint32_t nr_stale;	/* the first so many lines are an earlier program's */
	uint32_t last_used;	/* the number of the last line that has given a name */
	uint64_t version;	/* of the names, when jit_update() last returned */
	struct {
		struct map_file *file;	/* or NULL */
		struct stale_lines stale;
		int64_t fork_ns;
		uint64_t forked;	/* the same in records, as mappings have it */
	} inherited;
};

struct jit_query {
	uint64_t address;
	uint64_t mapped;	/* when its memory was, in records */
	struct period ran;
	uint32_t tid;		/* a thread that was alive at the end of that period */
	bool may_wait;
};

void jit_empty(struct jit *jit);
void jit_fork(struct jit *child, const struct jit *parent, int64_t time_ns, uint64_t time);
void jit_exec(struct jit *jit, int64_t time_ns);

void jit_learn_slowly(struct jit *jit, const struct rawpmu_record *record);

/* Notes the process's user and its own pid, which /proc lacks once it has gone. */
static inline void jit_learn(struct jit *jit, const struct rawpmu_record *record)
{
	if (rawpmu_record_identity(record) || record->syscall.nr == SYS_getpid)
		jit_learn_slowly(jit, record);
}

/* Reads the lines that were written by that time. True if names may differ since the last call. */
bool jit_update(struct jit *jit, struct jit_limits *limits, uint32_t tid, int64_t time_ns);

/* Unless it depends on time, the answer holds until jit_update() returns true. */
struct jit_answer jit_find(struct jit *jit, struct jit_limits *limits, const struct jit_query *query);

#endif /* JIT_JIT_H */
