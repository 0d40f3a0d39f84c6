// SPDX-License-Identifier: GPL-2.0
/*
 * Telling the reader which code is mapped where.
 *
 * A probe cannot look at mappings, so it only notes the range that a syscall
 * touched. Task work then describes that range as it is, under the mapping lock,
 * so the records of racing threads agree with the order of their changes.
 */
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "file.h"
#include "task/task_work.h"
#include "trace/trace.h"

/* Which of a range's mappings get a record. Code that has gone always gets one. */
enum which {
	TELL_ALL,
	TELL_NEW,	/* those that reach where the reader knows of no code */
	TELL_NONE,	/* the reader knows them, so only note where they are */
};

/* Who is telling. Without @thread it is the request that attaches the process. */
struct teller {
	struct rawpmu_context *ctx;
	struct rawpmu_thread *thread;
	struct mm_struct *mm;
	struct rawpmu_space *space;
	u32 pid;
	u32 tid;
	bool keep;
	struct list_head consumed;	/* parcels to free once the mapping lock is dropped */
};

static struct vm_area_struct *find_code(struct mm_struct *mm, struct rawpmu_range range)
{
	VMA_ITERATOR(vmi, mm, range.start);
	struct vm_area_struct *vma;

	for_each_vma_range(vmi, vma, range.end) {
		if (vma->vm_flags & VM_EXEC)
			return vma;
	}
	return NULL;
}

/* A NULL @parcel counts as a lost record. */
static void send(struct teller *teller, struct rawpmu_parcel *parcel)
{
	if (parcel) {
		struct rawpmu_record *record = (void *)parcel->slot.record;

		record->pid = teller->pid;
		record->tid = teller->tid;
		record->cpu = raw_smp_processor_id();
		if (teller->thread && teller->thread->remap.up_to_date)
			record->flags = RAWPMU_FLAG_UP_TO_DATE;
	}
	rawpmu_queue_put_parcel(teller->ctx, teller->thread, parcel, teller->keep,
				&teller->consumed);
}

/* After each record, without the mapping lock. False if the caller or its context is ending. */
static bool wait_for_reader(struct teller *teller)
{
	rawpmu_parcels_free(&teller->consumed);
	INIT_LIST_HEAD(&teller->consumed);
	cond_resched();
	return !teller->thread || rawpmu_work_wait(teller->thread);
}

/* Tells of the first code in @range that is there or has gone, and moves its start past that. */
static void tell_next(struct teller *teller, struct rawpmu_range *range, enum which which)
{
	struct vm_area_struct *vma = find_code(teller->mm, *range);
	struct rawpmu_ranges *told = &teller->space->told;
	struct rawpmu_range known, code;

	known = rawpmu_ranges_first(told, (struct rawpmu_range){
		range->start, vma ? vma->vm_start : range->end
	});
	if (!rawpmu_range_is_empty(known)) {
		range->start = known.end;
		send(teller, rawpmu_describe_hole(known, 0));
		rawpmu_ranges_remove(told, known);
		return;
	}
	range->start = vma ? vma->vm_end : range->end;
	if (!vma)
		return;

	code = (struct rawpmu_range){ vma->vm_start, vma->vm_end };
	known = rawpmu_ranges_first(told, code);
	if (which == TELL_NEW && known.start == code.start && known.end == code.end)
		return;
	if (which != TELL_NONE)
		send(teller, rawpmu_describe_mapping(vma));
	rawpmu_ranges_add(told, code);
}

/* Like the next three, false if the caller or its context is ending. */
static bool tell_range(struct teller *teller, struct rawpmu_range range, enum which which)
{
	while (!rawpmu_range_is_empty(range)) {
		if (mmap_read_lock_killable(teller->mm))
			return false;
		tell_next(teller, &range, which);
		mmap_read_unlock(teller->mm);
		if (!wait_for_reader(teller))
			return false;
	}
	return true;
}

/* Has the reader forget a range, and then describes it. @flags are RAWPMU_MAP_*. */
static bool tell_afresh(struct teller *teller, struct rawpmu_range range, u32 flags)
{
	if (rawpmu_range_is_empty(range))
		return true;
	/* In this order, or what another thread tells in between would be in no piece. */
	rawpmu_ranges_remove(&teller->space->told, range);
	send(teller, rawpmu_describe_hole(range, flags));
	return wait_for_reader(teller) && tell_range(teller, range, TELL_ALL);
}

static bool tell_touched(struct teller *teller, struct rawpmu_range range, bool missed)
{
	return missed ? tell_afresh(teller, range, RAWPMU_MAP_MISSED) :
			tell_range(teller, range, TELL_ALL);
}

/* A thread that is ending leaves the rest to the others. */
static bool tell_change(struct teller *teller, struct rawpmu_map_change *change)
{
	struct rawpmu_range source = change->source;
	bool told;

	/* For mremap in place, what is left to tell of the source is what it cut off. */
	if (source.start == change->range.start)
		source.start = change->range.end;
	told = tell_touched(teller, change->range, change->missed) &&
	       tell_touched(teller, source, change->missed) &&
	       (!change->unbounded || tell_range(teller, RAWPMU_ALL_ADDRESSES, TELL_NEW));
	rawpmu_space_finish(teller->space, change, told);
	return told;
}

/* Any thread's will do, and the leader may have exited. */
static struct mm_struct *get_process_mm(struct task_struct *process)
{
	struct mm_struct *mm = NULL;
	struct task_struct *task;

	rcu_read_lock();
	for_each_thread(process, task) {
		mm = get_task_mm(task);
		if (mm)
			break;
	}
	rcu_read_unlock();
	return mm;
}

static void tell_process(struct teller *teller, struct task_struct *task)
{
	struct rawpmu_space *old = teller->space;

	/* An exec drops its lock before it maps the program, which it does with no syscall. */
	if (rawpmu_space_is_of(old, teller->mm)) {
		tell_range(teller, RAWPMU_ALL_ADDRESSES, TELL_NEW);
		return;
	}
	teller->space = rawpmu_space_find(teller->ctx, task, teller->mm) ?:
			rawpmu_space_create(teller->ctx, task, teller->mm);
	if (!old) {
		tell_range(teller, RAWPMU_ALL_ADDRESSES, TELL_ALL);
		return;
	}
	/* There was an exec, and a thread that joined the old space has yet to notice. */
	tell_afresh(teller, RAWPMU_ALL_ADDRESSES, 0);
	rawpmu_space_disturb(old);
	rawpmu_space_put(old);
}

void rawpmu_maps_attach(struct rawpmu_context *ctx, struct task_struct *task,
			struct rawpmu_space **space)
{
	struct teller teller = {
		.ctx = ctx,
		.space = *space,
		.pid = task_tgid_nr_ns(task, ctx->pid_ns),
		.tid = task_pid_nr_ns(task, ctx->pid_ns),
		/* The caller cannot wait for itself, so only a privileged one may queue all. */
		.keep = !same_thread_group(task, current),
		.consumed = LIST_HEAD_INIT(teller.consumed),
	};

	/* Or the old program's mappings could be told after the record of an exec. */
	if (down_read_killable(&task->signal->exec_update_lock))
		return;
	teller.mm = get_process_mm(task);
	if (teller.mm)
		tell_process(&teller, task);
	*space = teller.space;
	up_read(&task->signal->exec_update_lock);
	if (teller.mm)
		mmput(teller.mm);
}

void rawpmu_maps_leave(struct rawpmu_remap *remap)
{
	struct rawpmu_space *space = remap->space;

	if (space)
		rawpmu_space_finish(space, &remap->change, false);
	WRITE_ONCE(remap->space, NULL);
	rawpmu_space_put(space);
	rawpmu_space_put(remap->parent);
	remap->parent = NULL;
	remap->origin = RAWPMU_ORIGIN_UNKNOWN;
	WRITE_ONCE(remap->version, 0);
}

/*
 * The reader gave a child the code that it knew its parent to have. But fork leaves
 * out some mappings, and shared memory may have changed before the child had a space.
 */
static bool is_as_inherited(const struct rawpmu_remap *remap, const struct rawpmu_space *space)
{
	return space->told.bytes == remap->parent_bytes &&
	       (!remap->parent || READ_ONCE(remap->parent->version) == remap->version);
}

static void tell_new_process(struct teller *teller, const struct rawpmu_remap *remap)
{
	if (remap->origin == RAWPMU_ORIGIN_EXEC)
		tell_range(teller, RAWPMU_ALL_ADDRESSES, TELL_ALL);
	else if (remap->origin == RAWPMU_ORIGIN_UNKNOWN ||
		 (tell_range(teller, RAWPMU_ALL_ADDRESSES, TELL_NONE) &&
		  !is_as_inherited(remap, teller->space)))
		tell_afresh(teller, RAWPMU_ALL_ADDRESSES, 0);
}

static void start_space(struct teller *teller, struct rawpmu_remap *remap)
{
	teller->space = rawpmu_space_create(teller->ctx, current, teller->mm);
	tell_new_process(teller, remap);
	rawpmu_maps_leave(remap);
	WRITE_ONCE(remap->space, teller->space);
}

/* Searching at every hit would be slow, and the kernel's count shows when it has added code. */
static void tell_kernels_code(struct teller *teller)
{
	struct rawpmu_space *space = teller->space;
	unsigned long pages = READ_ONCE(teller->mm->exec_vm), version = READ_ONCE(space->version);

	if (pages == READ_ONCE(space->scanned_pages) &&
	    version == READ_ONCE(space->scanned_version))
		return;
	if (!tell_range(teller, RAWPMU_ALL_ADDRESSES, TELL_NEW))
		return;
	WRITE_ONCE(space->scanned_pages, pages);
	WRITE_ONCE(space->scanned_version, version);
}

static void tell_after_syscall(struct teller *teller, struct rawpmu_remap *remap)
{
	if (!rawpmu_space_is_of(teller->space, teller->mm))
		start_space(teller, remap);
	if (rawpmu_change_is_pending(&remap->change) && !tell_change(teller, &remap->change))
		return;
	if (rawpmu_space_take_due(teller->space, &remap->change))
		tell_change(teller, &remap->change);
	rawpmu_space_read_version(teller->space, &remap->version);
}

void rawpmu_maps_catch_up(struct rawpmu_thread *thread)
{
	struct rawpmu_remap *remap = &thread->remap;
	struct teller teller = {
		thread->ctx, thread, current->mm, remap->space, thread->pid, thread->tid,
		.consumed = LIST_HEAD_INIT(teller.consumed),
	};

	if (!remap->left_syscall && !remap->hit_breakpoint)
		return;
	teller.keep = rawpmu_work_waits(thread);
	if (remap->left_syscall)
		tell_after_syscall(&teller, remap);
	else
		tell_kernels_code(&teller);
	remap->left_syscall = false;
	remap->up_to_date = false;
	remap->hit_breakpoint = false;
}

void rawpmu_maps_syscall_left(struct rawpmu_thread *thread)
{
	struct rawpmu_remap *remap = &thread->remap;
	struct rawpmu_space *space = remap->space;

	if (rawpmu_space_is_of(space, current->mm) && !rawpmu_change_is_pending(&remap->change) &&
	    !rawpmu_change_is_pending(&space->due)) {
		rawpmu_space_read_version(space, &remap->version);
		return;
	}
	remap->left_syscall = true;
	remap->up_to_date |= thread->in_syscall && thread->chosen;
	rawpmu_work_queue(thread, current);
}

void rawpmu_maps_execed(struct rawpmu_thread *thread)
{
	struct rawpmu_remap *remap = &thread->remap;

	rawpmu_maps_leave(remap);
	remap->origin = RAWPMU_ORIGIN_EXEC;
	remap->left_syscall = true;
	remap->up_to_date = true;
	rawpmu_work_queue(thread, current);
}

void rawpmu_maps_forked(struct rawpmu_thread *creator, struct rawpmu_thread *child,
			const struct task_struct *task)
{
	struct rawpmu_space *space = creator->remap.space;
	struct rawpmu_remap *remap = &child->remap;

	if (!rawpmu_trace_has_maps(child->ctx->trace) || child->dormant)
		return;
	remap->left_syscall = true;
	remap->up_to_date = true;
	remap->version = creator->remap.version;
	if (task->signal == current->signal) {
		rawpmu_maps_join(remap, space);
	} else if (rawpmu_maps_unchanged(&creator->remap)) {
		/* So the records until now describe the memory as fork found it. */
		remap->origin = RAWPMU_ORIGIN_FORK;
		remap->parent_bytes = READ_ONCE(space->told.bytes);
		if (task->mm == current->mm)
			remap->parent = rawpmu_space_get(space);
	}
}

void rawpmu_maps_breakpoint(struct rawpmu_thread *thread)
{
	if (!thread->remap.space)
		return;
	thread->remap.hit_breakpoint = true;
	rawpmu_work_queue(thread, current);
}

u16 rawpmu_maps_flags(const struct rawpmu_thread *thread, const struct rawpmu_record *record)
{
	/* Then no user code has run since the entry, and so none in the call's own change. */
	bool ends_call = record->type == RAWPMU_RECORD_EXIT && thread->in_syscall;
	const struct rawpmu_map_change *own = ends_call ? &thread->remap.change : NULL;
	struct rawpmu_space *space = READ_ONCE(thread->remap.space);
	const struct rawpmu_history *history = &thread->history;
	bool doubt;
	int age;

	if (!space)
		return 0;
	doubt = record->ip && rawpmu_space_doubts(space, record->ip, own);
	for (age = 0; age < record->fresh && !doubt && READ_ONCE(space->nr_pending); age++) {
		const struct rawpmu_branch *branch =
			&history->branches[rawpmu_history_at(history, age)];

		doubt = rawpmu_space_doubts(space, branch->from, own) ||
			rawpmu_space_doubts(space, branch->to, own);
	}
	return (doubt ? RAWPMU_FLAG_MAP_PENDING : 0) |
	       (record->fresh && !ends_call ? RAWPMU_FLAG_MAP_RACED : 0);
}
