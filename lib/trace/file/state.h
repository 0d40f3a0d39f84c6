/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writer and reader keep the same tables of recent values. A collision only costs bytes. */
#ifndef FILE_STATE_H
#define FILE_STATE_H

#include "trace/common/histories.h"

#define NR_LANES		4096
#define EDGE_BITS		13
#define NR_EDGES		(1 << EDGE_BITS)
#define NR_BASES		256
#define DETAIL_WORDS		8

/* A record's ip and union. The next record on the same path is likely to have much the same. */
struct event {
	uint64_t ip;
	const struct rawpmu_place *place;
	uint64_t details[DETAIL_WORDS];
};

/* What came last among the threads whose ids are equal modulo NR_LANES. */
struct lane {
	struct lane *older;	/* in the list of all */
	uint64_t pid;
	struct event event;
	struct history *history;	/* held; NULL before the first */
	size_t nr_timings;
	struct rawpmu_timing timings[RAWPMU_MAX_DEPTH];
};

struct edge {
	struct rawpmu_branch branch;
	struct rawpmu_branch_places places;
};

/* It starts as all zero. */
struct file_state {
	/* Of the previous record. */
	uint64_t seq;
	uint64_t time_ns;
	uint32_t tid;
	uint32_t cpu;
	struct lane *lane;

	struct lane *newest_lane;
	/* By the object's number: its last address that was written in full, less the offset. */
	uint64_t bases[NR_BASES];
	struct histories histories;
	struct event events[NR_HISTORIES];	/* by the history's id */
	struct lane *lanes[NR_LANES];
};

/* Makes this thread's lane the current one, and returns it. NULL if memory ran out. */
struct lane *state_choose_lane(struct file_state *state, uint32_t tid);

void state_free(struct file_state *state);

_Static_assert(sizeof(struct rawpmu_syscall) == DETAIL_WORDS * sizeof(uint64_t) &&
	       offsetof(struct rawpmu_record, syscall) + sizeof(struct rawpmu_syscall) ==
	       sizeof(struct rawpmu_record), "a longer record needs more in the file");

#endif /* FILE_STATE_H */
