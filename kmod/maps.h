/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_MAPS_H
#define RAWPMU_MAPS_H

#include <linux/mm_types.h>
#include <linux/sched.h>

struct rawpmu_context;
struct rawpmu_thread;

struct rawpmu_addresses {
	unsigned long start;
	unsigned long end;
};

/**
 * struct rawpmu_remap - what a thread has yet to tell of its process's mappings
 * @code_pages: how much code was mapped as the syscall began
 * @heap_end: where the heap ended then
 * @touched: to describe again
 * @vacated: where mremap moved that from
 * @may_have_lost: holes in those ranges may have held code
 */
struct rawpmu_remap {
	unsigned long code_pages;
	unsigned long heap_end;
	struct rawpmu_addresses touched;
	struct rawpmu_addresses vacated;
	bool may_have_lost;
};

/* The next three run in probes, and leave the rest to task work. */
static inline void rawpmu_maps_syscall_entered(struct rawpmu_remap *remap)
{
	remap->code_pages = READ_ONCE(current->mm->exec_vm);
	remap->heap_end = READ_ONCE(current->mm->brk);
}

void rawpmu_maps_syscall_leaving(struct rawpmu_thread *thread, struct pt_regs *regs);
void rawpmu_maps_execed(struct rawpmu_thread *thread);

void rawpmu_maps_catch_up(struct rawpmu_thread *thread);

/* Describes a whole process, unless its code is as @fingerprint says. Start that at 0. */
void rawpmu_maps_tell_all(struct rawpmu_context *ctx, struct task_struct *task, u32 *fingerprint);

/* The hooks that following each address space will need. */
struct rawpmu_space;

void rawpmu_maps_note_call(struct rawpmu_remap *remap, struct pt_regs *regs, bool leaving);
static inline void rawpmu_maps_note_untraced(struct pt_regs *regs, bool leaving) {}
static inline bool rawpmu_maps_unchanged(const struct rawpmu_remap *remap) { return true; }
static inline void rawpmu_maps_syscall_left(struct rawpmu_thread *thread) {}
static inline void rawpmu_maps_breakpoint(struct rawpmu_thread *thread) {}
static inline void rawpmu_maps_join(struct rawpmu_remap *remap, struct rawpmu_space *space) {}
static inline void rawpmu_maps_leave(struct rawpmu_remap *remap) {}
static inline void rawpmu_space_put(struct rawpmu_space *space) {}
static inline void rawpmu_maps_forked(struct rawpmu_thread *creator, struct rawpmu_thread *child,
				      const struct task_struct *task) {}

static inline void rawpmu_maps_attach(struct rawpmu_context *ctx, struct task_struct *task,
				      struct rawpmu_space **space)
{
	u32 fingerprint = (unsigned long)*space;

	rawpmu_maps_tell_all(ctx, task, &fingerprint);
	*space = (void *)(unsigned long)fingerprint;
}

#endif
