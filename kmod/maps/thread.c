// SPDX-License-Identifier: GPL-2.0
/* What a thread's probes note about its mappings, for its task work to report. */
#include "maps.h"

void rawpmu_maps_leave(struct rawpmu_maps_thread *maps)
{
	struct rawpmu_space *space = maps->space;

	if (space)
		rawpmu_space_finish(space, &maps->change, false);
	WRITE_ONCE(maps->space, NULL);
	rawpmu_space_put(space);
	rawpmu_space_put(maps->parent);
	maps->parent = NULL;
	maps->origin = RAWPMU_ORIGIN_UNKNOWN;
	WRITE_ONCE(maps->version, 0);
}

void rawpmu_maps_syscall_left(struct rawpmu_maps_thread *maps, bool up_to_date)
{
	struct rawpmu_space *space = maps->space;

	if (rawpmu_space_is_of(space, current->mm) && !rawpmu_change_is_pending(&maps->change) &&
	    !rawpmu_change_is_pending(&space->unowned)) {
		rawpmu_space_read_version(space, &maps->version);
		return;
	}
	maps->left_syscall = true;
	maps->up_to_date |= up_to_date;
	rawpmu_task_work_queue(maps->writer->thread, current);
}

void rawpmu_maps_execed(struct rawpmu_maps_thread *maps)
{
	rawpmu_maps_leave(maps);
	maps->origin = RAWPMU_ORIGIN_EXEC;
	maps->left_syscall = true;
	maps->up_to_date = true;
	rawpmu_task_work_queue(maps->writer->thread, current);
}

void rawpmu_maps_joined_scope(struct rawpmu_maps_thread *maps)
{
	rawpmu_maps_join(maps, &rawpmu_unknown_space);
	maps->left_syscall = true;
}

/* The child already has task work, to allocate its spare. */
void rawpmu_maps_forked(const struct rawpmu_maps_thread *creator, struct rawpmu_maps_thread *child,
			const struct task_struct *task)
{
	struct rawpmu_space *space = creator->space;

	child->left_syscall = true;
	child->up_to_date = true;
	child->version = creator->version;
	if (task->signal == current->signal || space == &rawpmu_unknown_space) {
		rawpmu_maps_join(child, space);
	} else if (rawpmu_maps_unchanged(creator)) {
		/* So the records until now describe the memory as fork found it. */
		child->origin = RAWPMU_ORIGIN_FORK;
		child->parent_bytes = READ_ONCE(space->known.bytes);
		if (task->mm == current->mm)
			child->parent = rawpmu_space_get(space);
	}
}

void rawpmu_maps_breakpoint(struct rawpmu_maps_thread *maps)
{
	if (!maps->space)
		return;
	maps->hit_breakpoint = true;
	rawpmu_task_work_queue(maps->writer->thread, current);
}

u16 rawpmu_maps_flags(const struct rawpmu_maps_thread *maps, const struct rawpmu_history *history,
		      const struct rawpmu_record *record, bool in_syscall)
{
	/* Then no user code has run since the entry, and so none in the syscall's own change. */
	bool ends_syscall = record->type == RAWPMU_RECORD_EXIT && in_syscall;
	const struct rawpmu_map_change *own = ends_syscall ? &maps->change : NULL;
	struct rawpmu_space *space = READ_ONCE(maps->space);
	bool uncertain;
	int age;

	if (!space)
		return 0;
	uncertain = record->ip && rawpmu_space_is_uncertain(space, record->ip, own);
	for (age = 0; age < record->fresh && !uncertain && !rawpmu_space_is_settled(space); age++) {
		const struct rawpmu_branch *branch =
			&history->branches[rawpmu_history_at(history, age)];

		uncertain = rawpmu_space_is_uncertain(space, branch->from, own) ||
			    rawpmu_space_is_uncertain(space, branch->to, own);
	}
	return (uncertain ? RAWPMU_FLAG_MAP_PENDING : 0) |
	       (record->fresh && !ends_syscall ? RAWPMU_FLAG_MAP_RACED : 0);
}
