// SPDX-License-Identifier: GPL-2.0
/* What a monitor would otherwise read in /proc for each waiting syscall, at many times the cost. */
#include <linux/mm.h>
#include <linux/sched/mm.h>

#include "compat/dumpable.h"
#include "inspect.h"

struct span {
	unsigned long start;
	unsigned long size;
};

/* The mappings that were last found not to be written to. Most histories have only a few. */
struct clean_mappings {
	struct span spans[4];
	unsigned int count;
};

/* A range around the address that was not written to, or an empty one. Needs the mapping lock. */
static struct span find_clean(struct mm_struct *mm, unsigned long address,
			      struct clean_mappings *clean)
{
	struct vm_area_struct *vma;
	struct span span;

	for (unsigned int i = 0; i < ARRAY_SIZE(clean->spans); i++) {
		if (address - clean->spans[i].start < clean->spans[i].size)
			return clean->spans[i];
	}
	vma = vma_lookup(mm, address);
	if (!vma)
		return (struct span){ address, 1 };
	/* The first copy of one of its pages gives a mapping an anon_vma. */
	if (!vma_is_anonymous(vma) && READ_ONCE(vma->anon_vma))
		return (struct span){};
	span = (struct span){ vma->vm_start, vma->vm_end - vma->vm_start };
	clean->spans[clean->count++ % ARRAY_SIZE(clean->spans)] = span;
	return span;
}

static bool ran_in_written(struct mm_struct *mm, const struct rawpmu_snapshot *snapshot)
{
	const struct rawpmu_branch *branch = snapshot->branches;
	const struct rawpmu_branch *end = branch + snapshot->record.nr_branches;
	struct clean_mappings clean = {};
	struct span last;

	/* The process can keep its lock for as long as it likes, so do not wait. */
	if (!mmap_read_trylock(mm))
		return true;
	/* Going back in time, most addresses are in the same mapping as the one before. */
	last = find_clean(mm, snapshot->record.inspection.ip - 1, &clean);
	for (; branch < end && last.size; branch++) {
		if (branch->to - last.start >= last.size)
			last = find_clean(mm, branch->to, &clean);
		if (last.size && branch->from - last.start >= last.size)
			last = find_clean(mm, branch->from, &clean);
	}
	mmap_read_unlock(mm);
	return !last.size;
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
