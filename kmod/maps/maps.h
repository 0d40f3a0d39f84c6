/* SPDX-License-Identifier: GPL-2.0 */
/* MAP records, as tracing sees them. docs/architecture.md has the outline. */
#ifndef RAWPMU_MAPS_MAPS_H
#define RAWPMU_MAPS_MAPS_H

#include "queue/writer.h"
#include "space.h"

/* What the reader knows of a process that has no space yet. */
enum rawpmu_maps_origin {
	RAWPMU_ORIGIN_UNKNOWN,	/* something out of date, perhaps */
	RAWPMU_ORIGIN_EXEC,	/* nothing */
	RAWPMU_ORIGIN_FORK,	/* what it knew of the parent */
};

/**
 * struct rawpmu_maps_thread - a thread's part in reporting its process's mappings
 * @writer: where its records go
 * @space: NULL until task work has made one, and without MAP records
 * @version: the space's version at the latest syscall exit at which nothing was pending
 * @change: the change that this thread is to report
 * @parent: until there is a space, the parent's if they share memory. @version is of that.
 * @parent_bytes: until there is a space, how much code the parent had
 * @origin: until there is a space, where the process came from
 * @left_syscall: the next task work follows a syscall's exit
 * @up_to_date: the thread's records hold all the branches that it took before that
 * @hit_breakpoint: the next task work follows a breakpoint
 *
 * Only the thread changes it, but whoever ends the thread reads it, under RCU.
 */
struct rawpmu_maps_thread {
	struct rawpmu_writer *writer;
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
static inline bool rawpmu_maps_unchanged(const struct rawpmu_maps_thread *maps)
{
	const struct rawpmu_space *space = READ_ONCE(maps->space);

	return space && READ_ONCE(space->version) == READ_ONCE(maps->version);
}

/* For a traced thread's mapping syscalls. Even with no MAP records, other contexts need them. */
static inline void rawpmu_maps_note_syscall(struct rawpmu_maps_thread *maps, struct pt_regs *regs,
					    bool leaving)
{
	rawpmu_spaces_note_syscall(regs, leaving, maps->space, &maps->change);
}

/* For every syscall of every other task, which may share a traced process's memory. */
static inline void rawpmu_maps_note_untraced(struct pt_regs *regs, bool leaving)
{
	if (unlikely(!hlist_empty(rawpmu_space_bucket(rawpmu_arch_mm_id(current->mm)))))
		rawpmu_spaces_note_syscall(regs, leaving, NULL, NULL);
}

/* The next five run in probes, and leave the rest to rawpmu_maps_task_work(). */

/* @up_to_date says that the thread's records hold all its branches. */
void rawpmu_maps_syscall_left(struct rawpmu_maps_thread *maps, bool up_to_date);
void rawpmu_maps_execed(struct rawpmu_maps_thread *maps);

/* The thread has joined a scope. */
void rawpmu_maps_joined_scope(struct rawpmu_maps_thread *maps);

/* After the FORK record. @task is the child. */
void rawpmu_maps_forked(const struct rawpmu_maps_thread *creator, struct rawpmu_maps_thread *child,
			const struct task_struct *task);

/* A uprobe's first hit maps [uprobes], or on later kernels a trampoline, with no syscall. */
void rawpmu_maps_breakpoint(struct rawpmu_maps_thread *maps);

void rawpmu_maps_task_work(struct rawpmu_maps_thread *maps);

/* The RAWPMU_FLAG_MAP_* of a record that is being added, under the queue's lock. */
u16 rawpmu_maps_flags(const struct rawpmu_maps_thread *maps, const struct rawpmu_history *history,
		      const struct rawpmu_record *record, bool in_syscall);

/*
 * Describes @task's process and sets *@space, which starts as NULL. A second call
 * describes only what is new. New threads join the space, and the caller puts it.
 */
void rawpmu_maps_attach(struct rawpmu_context *ctx, struct rawpmu_queue *queue,
			struct task_struct *task, struct rawpmu_space **space);

static inline void rawpmu_maps_join(struct rawpmu_maps_thread *maps, struct rawpmu_space *space)
{
	maps->space = rawpmu_space_get(space);
}

/* At an exec, or once it can have no more task work. Other threads report what it has not. */
void rawpmu_maps_leave(struct rawpmu_maps_thread *maps);

#endif
