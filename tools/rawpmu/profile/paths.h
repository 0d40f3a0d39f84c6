/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The path to a syscall: the thread's indirect calls and jumps that have not yet returned.
 * Work that has finished varies with every input, and cannot be what made the call.
 */
#ifndef PATHS_H
#define PATHS_H

#include <sys/param.h>

#include "profile/lines.h"
#include "rawpmu-file.h"

#define PATH_KINDS	(RAWPMU_BRANCH_RETURN | RAWPMU_BRANCH_IND_CALL | RAWPMU_BRANCH_IND_JUMP)

/* How many of a thread's latest branches of those kinds are kept. A power of two. */
#define PATH_ROOM	128

struct step {
	struct rawpmu_branch_places places;
	struct rawpmu_branch branch;
	uint32_t clock;		/* the thread's count of branches */
	uint8_t index;		/* in the first history that had it; past any depth if that came by chance */
	bool follows_missed;	/* the branches just before it are not known */
};

struct path {
	unsigned int nr_steps;
	unsigned int nr_unsure;	/* of the oldest: later branches are missing, so they may have returned */
	uint32_t clock;		/* at the call */
	const struct step *steps[PATH_ROOM];	/* oldest first */
	/* The branches that they were found among, each at its number modulo PATH_ROOM. */
	const struct step *ring;
	uint64_t start;
	uint64_t end;
};

/* How deep a history must be to show the step in any run that takes this path. */
static inline unsigned int step_depth(const struct path *path, const struct step *step)
{
	return MIN(step->index, path->clock - step->clock) + 1;
}

/* Follows the threads of one source. */
struct paths;

/* NULL if a trace shows paths, and then fills in @view. Otherwise says what is wrong with it. */
const char *paths_view(const struct rawpmu_file_info *info, struct trace_view *view);

/* To learn, a path has every step that a check might find, with another history or other symbols. */
struct paths *paths_open(bool to_learn);
void paths_close(struct paths *paths);

/* For every record, in order. */
void paths_follow(struct paths *paths, const struct rawpmu_record *record,
		  const struct rawpmu_places *places);

/* For a record that has not been followed. The path is valid until the next call. */
const struct path *paths_find(struct paths *paths, const struct rawpmu_record *call,
			      const struct rawpmu_places *places);

/* Whether the record is the EXIT of a call without an ENTER. It must not have been followed. */
bool paths_lacks_entry(struct paths *paths, const struct rawpmu_record *record);

/* Whether a branch is an indirect jump that stays in its file. */
static inline bool is_inner_jump(const struct rawpmu_branch_places *branch)
{
	return branch->from->kind == RAWPMU_BRANCH_IND_JUMP && branch->from->object == branch->to->object;
}

/* Whether the place is in a stub of the PLT. */
bool is_stub(const struct rawpmu_place *place);

#endif /* PATHS_H */
