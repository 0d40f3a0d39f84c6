/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_MAPS_H
#define RAWPMU_MAPS_H

#include <linux/rawpmu.h>

#include "space.h"

struct rawpmu_thread;

/* What the reader knows of a process that has no space yet. */
enum rawpmu_maps_origin {
	RAWPMU_ORIGIN_UNKNOWN,	/* something out of date, perhaps */
	RAWPMU_ORIGIN_EXEC,	/* nothing */
	RAWPMU_ORIGIN_FORK,	/* what it knew of the parent */
};

/**
 * struct rawpmu_remap - a thread's part in telling of its process's mappings
 * @space: NULL until task work has made one, and without MAP records
 * @version: the space's, as of the latest syscall exit at which nothing was pending
 * @change: what it has taken on to tell
 * @parent: while there is no space, the parent's if they share memory. @version is of that.
 * @parent_bytes: and how much code the parent had
 * @origin: and where the process came from
 * @left_syscall: task work is to come straight after a syscall's exit
 * @up_to_date: and the thread's records hold all of its branches
 * @hit_breakpoint: task work is to come after a breakpoint
 *
 * Only the thread changes it, but whoever ends the thread reads it, under RCU.
 */
struct rawpmu_remap {
	struct rawpmu_space *space;
	unsigned long version;
	struct rawpmu_map_change change;
	struct rawpmu_space *parent;
	unsigned long parent_bytes;
	enum rawpmu_maps_origin origin;
	bool left_syscall;
	bool up_to_date;
	bool hit_breakpoint;
};

/* True if it is sure that no code has changed since the thread last left a syscall. */
static inline bool rawpmu_maps_unchanged(const struct rawpmu_remap *remap)
{
	const struct rawpmu_space *space = READ_ONCE(remap->space);

	return space && READ_ONCE(space->version) == READ_ONCE(remap->version);
}

/* For a traced thread's mapping calls, even with no MAP records: other contexts may have them. */
static inline void rawpmu_maps_note_call(struct rawpmu_remap *remap, struct pt_regs *regs,
					 bool leaving)
{
	rawpmu_spaces_note_syscall(regs, leaving, remap->space, &remap->change);
}

/* For every syscall of every other task, which may share a traced process's memory. */
static inline void rawpmu_maps_note_untraced(struct pt_regs *regs, bool leaving)
{
	if (unlikely(!hlist_empty(rawpmu_space_bucket(rawpmu_mm_id(current->mm)))))
		rawpmu_spaces_note_syscall(regs, leaving, NULL, NULL);
}

/* The next four run in probes, and leave the rest to task work. */
void rawpmu_maps_syscall_left(struct rawpmu_thread *thread);
void rawpmu_maps_execed(struct rawpmu_thread *thread);

/* After the FORK record, of which @task is the child. */
void rawpmu_maps_forked(struct rawpmu_thread *creator, struct rawpmu_thread *child,
			const struct task_struct *task);

/* A uprobe's first hit maps [uprobes], or on later kernels a trampoline, with no syscall. */
void rawpmu_maps_breakpoint(struct rawpmu_thread *thread);

/* The RAWPMU_FLAG_MAP_* of a record that is being added, under the queue's lock. */
u16 rawpmu_maps_flags(const struct rawpmu_thread *thread, const struct rawpmu_record *record);

void rawpmu_maps_catch_up(struct rawpmu_thread *thread);

/*
 * Describes a whole process, or what is new since the call that set @space. Start
 * that at NULL, let new threads join it, and in the end put it.
 */
void rawpmu_maps_attach(struct rawpmu_context *ctx, struct task_struct *task,
			struct rawpmu_space **space);

static inline void rawpmu_maps_join(struct rawpmu_remap *remap, struct rawpmu_space *space)
{
	remap->space = rawpmu_space_get(space);
}

/* Once the thread can have no more task work. What it has not told is left to the others. */
void rawpmu_maps_leave(struct rawpmu_remap *remap);

#endif
