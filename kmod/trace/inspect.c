// SPDX-License-Identifier: GPL-2.0
/* What a monitor would otherwise read in /proc for each waiting syscall, at many times the cost. */
#include <linux/mm.h>
#include <linux/sched/mm.h>

#include "compat/dumpable.h"
#include "inspect.h"

/* The mappings that were last found not to be written to. Most histories have only a few. */
struct clean_mappings {
	struct {
		unsigned long start;
		unsigned long size;
	} ranges[4];
	unsigned int count;
};

static noinline bool look_up(struct mm_struct *mm, unsigned long address, struct clean_mappings *clean)
{
	struct vm_area_struct *vma = vma_lookup(mm, address);
	unsigned int slot = clean->count++ % ARRAY_SIZE(clean->ranges);

	if (!vma)
		return false;
	clean->ranges[slot].start = vma->vm_start;
	clean->ranges[slot].size = vma->vm_end - vma->vm_start;
	/* The first copy of one of its pages gives a mapping an anon_vma. */
	return !vma_is_anonymous(vma) && READ_ONCE(vma->anon_vma);
}

/* Needs the mapping lock. */
static __always_inline bool is_written(struct mm_struct *mm, unsigned long address,
				       struct clean_mappings *clean)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(clean->ranges); i++) {
		if (address - clean->ranges[i].start < clean->ranges[i].size)
			return false;
	}
	return look_up(mm, address, clean);
}

static bool ran_in_written(struct mm_struct *mm, const struct rawpmu_snapshot *snapshot)
{
	const struct rawpmu_record *record = &snapshot->record;
	struct clean_mappings clean = {};
	bool written;

	/* The process can keep its lock for as long as it likes, so do not wait. */
	if (!mmap_read_trylock(mm))
		return true;
	written = is_written(mm, record->inspection.ip - 1, &clean);
	for (unsigned int i = 0; i < record->nr_branches && !written; i++)
		written = is_written(mm, snapshot->branches[i].from, &clean) ||
			  is_written(mm, snapshot->branches[i].to, &clean);
	mmap_read_unlock(mm);
	return written;
}

void rawpmu_inspect(struct task_struct *task, const struct rawpmu_traced *traced,
		    struct rawpmu_snapshot *snapshot)
{
	const struct rawpmu_thread *thread = traced->writer.thread;
	struct rawpmu_inspection *inspection = &snapshot->record.inspection;
	struct mm_struct *mm;

	if (rawpmu_trace_has_ring(traced->trace) && rawpmu_queue_has_backlog(&traced->trace->queue))
		inspection->flags |= RAWPMU_INSPECTION_BACKLOG;
	mm = get_task_mm(task);
	if (!mm)
		return;
	inspection->ip = READ_ONCE(traced->user.ip);
	inspection->sp = READ_ONCE(traced->user.sp);
	inspection->fp = READ_ONCE(traced->user.fp);
	smp_rmb(); /* The process may have hidden itself just before they were noted. */
	if (!rawpmu_owner_may_dump(task, mm))
		inspection->flags |= RAWPMU_INSPECTION_NOT_DUMPABLE;

	/* As with ptrace, only CAP_SYS_PTRACE sees into such a process. */
	if (inspection->flags & RAWPMU_INSPECTION_NOT_DUMPABLE && !thread->attachment.privileged)
		*inspection = (struct rawpmu_inspection){
			.flags = inspection->flags | RAWPMU_INSPECTION_WRITTEN,
		};
	else if (ran_in_written(mm, snapshot))
		inspection->flags |= RAWPMU_INSPECTION_WRITTEN;
	/* The last user tears the memory down, which can wait for a FUSE server. */
	mmput_async(mm);
}
