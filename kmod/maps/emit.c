// SPDX-License-Identifier: GPL-2.0
/*
 * Making the MAP records that tell the reader which code is mapped where.
 *
 * A probe cannot look at mappings, so it only notes the range that a syscall
 * touched. Task work then describes that range as it is, under the mapping lock,
 * so the records of racing threads agree with the order of their changes.
 */
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "file.h"
#include "maps.h"

/* How long the attach of a scope waits for a lock of any one process. */
#define PATIENCE	(HZ / 20)

/* Which of a range's mappings get a record. Code that has gone always gets one. */
enum which {
	EMIT_ALL,
	EMIT_NEW,	/* those that reach where the reader knows of no code */
	EMIT_NONE,	/* the reader knows them, so only note where they are */
};

/**
 * struct emitter - makes MAP records
 * @ctx: for whose reader
 * @queue: where they go
 * @maps: of the thread whose task work this is; NULL during an attach
 * @mm: the memory to describe
 * @space: what the reader knows of it
 * @pid: for the records
 * @tid: likewise
 * @keep: a record that does not fit in the ring is kept rather than dropped
 * @impatient: it gives up on a lock at @deadline, since any user can keep a process stuck
 * @deadline: in jiffies
 * @file: empty, or the file of the next mapping, while its private mount is being made
 * @mount: that mount, or NULL
 * @consumed: MAP records to free once the mapping lock is dropped
 */
struct emitter {
	struct rawpmu_context *ctx;
	struct rawpmu_queue *queue;
	struct rawpmu_maps_thread *maps;
	struct mm_struct *mm;
	struct rawpmu_space *space;
	u32 pid;
	u32 tid;
	bool keep;
	bool impatient;
	unsigned long deadline;
	struct path file;
	struct rawpmu_mount *mount;
	struct list_head consumed;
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

/* A NULL @map counts as a lost record. */
static void send(struct emitter *emitter, struct rawpmu_map_record *map)
{
	if (map) {
		struct rawpmu_record *record = (void *)map->slot.record;

		record->pid = emitter->pid;
		record->tid = emitter->tid;
		record->cpu = raw_smp_processor_id();
		if (emitter->maps && emitter->maps->up_to_date)
			record->flags = RAWPMU_FLAG_UP_TO_DATE;
	}
	if (rawpmu_queue_put_map(emitter->queue, emitter->maps ? &emitter->maps->writer->slots : NULL,
				 map, emitter->keep, &emitter->consumed))
		wake_up_interruptible_all(&emitter->ctx->readers);
}

/* After each record, without the mapping lock. False if the caller or its context is ending. */
static bool wait_for_reader(struct emitter *emitter)
{
	rawpmu_map_records_free(&emitter->consumed);
	INIT_LIST_HEAD(&emitter->consumed);
	cond_resched();
	return !emitter->maps || rawpmu_writer_wait(emitter->maps->writer);
}

/* Sends a mapping's record. False if that must wait for a private mount of emitter->file. */
static bool send_mapping(struct emitter *emitter, struct vm_area_struct *vma)
{
	const struct path *file = rawpmu_file_needing_mount(emitter->queue, vma);
	struct rawpmu_mount *mount = NULL;

	if (file && !emitter->file.dentry) {
		emitter->file = *file;
		path_get(file);
		return false;
	}
	/* Another thread may have mapped something else meanwhile. That gets no private mount. */
	if (file && path_equal(file, &emitter->file))
		swap(mount, emitter->mount);
	send(emitter, rawpmu_describe_mapping(vma, mount));
	return true;
}

/*
 * Reports the first code in @range that is there or has gone, and moves the start past it.
 * Returns false, having done nothing, as send_mapping() does.
 */
static bool emit_next(struct emitter *emitter, struct rawpmu_range *range, enum which which)
{
	struct vm_area_struct *vma = find_code(emitter->mm, *range);
	struct rawpmu_ranges *known = &emitter->space->known;
	struct rawpmu_range old, code;

	old = rawpmu_ranges_first(known, (struct rawpmu_range){
		range->start, vma ? vma->vm_start : range->end
	});
	if (!rawpmu_range_is_empty(old)) {
		range->start = old.end;
		send(emitter, rawpmu_describe_hole(old, 0));
		rawpmu_ranges_remove(known, old);
		return true;
	}
	if (!vma) {
		range->start = range->end;
		return true;
	}

	code = (struct rawpmu_range){ vma->vm_start, vma->vm_end };
	old = rawpmu_ranges_first(known, code);
	if (which != EMIT_NEW || old.start != code.start || old.end != code.end) {
		if (which != EMIT_NONE && !send_mapping(emitter, vma))
			return false;
		rawpmu_ranges_add(known, code);
	}
	range->start = code.end;
	return true;
}

/* Between two tries for a lock. False once it is time to give up. */
static bool wait_a_little(const struct emitter *emitter)
{
	schedule_timeout_killable(1);
	return time_before(jiffies, emitter->deadline);
}

/* These two return false if the caller was killed, or has given up. */
static bool lock_mappings(const struct emitter *emitter)
{
	if (!emitter->impatient)
		return !mmap_read_lock_killable(emitter->mm);
	while (!mmap_read_trylock(emitter->mm)) {
		if (!wait_a_little(emitter))
			return false;
	}
	return true;
}

static bool lock_exec(const struct emitter *emitter, struct task_struct *task)
{
	if (!emitter->impatient)
		return !down_read_killable(&task->signal->exec_update_lock);
	while (!down_read_trylock(&task->signal->exec_update_lock)) {
		if (!wait_a_little(emitter))
			return false;
	}
	return true;
}

/* Runs emit_next() under the mapping lock, which it drops to make a mount. False without it. */
static bool emit_next_locked(struct emitter *emitter, struct rawpmu_range *range, enum which which)
{
	bool done = false;

	while (!done && lock_mappings(emitter)) {
		done = emit_next(emitter, range, which);
		mmap_read_unlock(emitter->mm);
		if (!done)
			emitter->mount = rawpmu_mount_create(&emitter->file);
	}
	rawpmu_mount_put(emitter->mount);
	emitter->mount = NULL;
	path_put(&emitter->file);
	emitter->file = (struct path){};
	return done;
}

/* This and the next three return false if the caller or its context is ending. */
static bool emit_range(struct emitter *emitter, struct rawpmu_range range, enum which which)
{
	while (!rawpmu_range_is_empty(range)) {
		if (!emit_next_locked(emitter, &range, which) || !wait_for_reader(emitter))
			return false;
	}
	return true;
}

/* Has the reader forget a range, and then describes it. @flags are RAWPMU_MAP_*. */
static bool emit_afresh(struct emitter *emitter, struct rawpmu_range range, u32 flags)
{
	if (rawpmu_range_is_empty(range))
		return true;
	/* Forget first, or what another thread reports in between would be forgotten too. */
	rawpmu_ranges_remove(&emitter->space->known, range);
	send(emitter, rawpmu_describe_hole(range, flags));
	return wait_for_reader(emitter) && emit_range(emitter, range, EMIT_ALL);
}

static bool emit_touched(struct emitter *emitter, struct rawpmu_range range, bool missed)
{
	return missed ? emit_afresh(emitter, range, RAWPMU_MAP_MISSED) :
			emit_range(emitter, range, EMIT_ALL);
}

/* A thread that is ending leaves the rest to the others. */
static bool emit_change(struct emitter *emitter, struct rawpmu_map_change *change)
{
	struct rawpmu_range source = change->source;
	bool done;

	/* For mremap in place, only the part that it cut off is left of the source. */
	if (source.start == change->range.start)
		source.start = change->range.end;
	done = emit_touched(emitter, change->range, change->missed) &&
	       emit_touched(emitter, source, change->missed) &&
	       (!change->unbounded || emit_range(emitter, RAWPMU_ALL_ADDRESSES, EMIT_NEW));
	rawpmu_space_finish(emitter->space, change, done);
	return done;
}

/* The leader may have exited, so take any thread's. */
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

/* False if some of it has not been described. */
static bool emit_process(struct emitter *emitter, struct task_struct *task)
{
	struct rawpmu_space *old = emitter->space;
	bool done;

	/* An exec drops its lock before it maps the program, which it does with no syscall. */
	if (rawpmu_space_is_of(old, emitter->mm))
		return emit_range(emitter, RAWPMU_ALL_ADDRESSES, EMIT_NEW);
	emitter->space = rawpmu_space_find(emitter->ctx, task, emitter->mm) ?:
			rawpmu_space_create(emitter->ctx, task, emitter->mm);
	if (!old)
		return emit_range(emitter, RAWPMU_ALL_ADDRESSES, EMIT_ALL);
	/* There was an exec, and a thread that joined the old space has yet to notice. */
	done = emit_afresh(emitter, RAWPMU_ALL_ADDRESSES, 0);
	rawpmu_space_invalidate(old);
	rawpmu_space_put(old);
	return done;
}

void rawpmu_maps_attach(struct rawpmu_context *ctx, struct rawpmu_queue *queue,
			struct task_struct *task, struct rawpmu_space **space)
{
	struct emitter emitter = {
		.ctx = ctx,
		.queue = queue,
		.space = *space,
		.pid = task_tgid_nr_ns(task, ctx->pid_ns),
		.tid = task_pid_nr_ns(task, ctx->pid_ns),
		/* Nobody waits for these records, so only a privileged caller's may pile up. */
		.keep = !same_thread_group(task, current),
		.impatient = ctx->scope,
		.deadline = jiffies + PATIENCE,
		.consumed = LIST_HEAD_INIT(emitter.consumed),
	};

	/* Without this, the old program's mappings could come after the record of an exec. */
	if (!lock_exec(&emitter, task))
		return;
	emitter.mm = get_process_mm(task);
	if (emitter.mm && !emit_process(&emitter, task))
		rawpmu_space_needs_describing(emitter.space);
	*space = emitter.space;
	up_read(&task->signal->exec_update_lock);
	if (emitter.mm)
		mmput(emitter.mm);
}

/*
 * The reader gave a child the code that it knew its parent to have. But fork leaves
 * out some mappings, and shared memory may have changed before the child had a space.
 */
static bool is_as_inherited(const struct rawpmu_maps_thread *maps, const struct rawpmu_space *space)
{
	return space->known.bytes == maps->parent_bytes &&
	       (!maps->parent || READ_ONCE(maps->parent->version) == maps->version);
}

static void emit_new_process(struct emitter *emitter, const struct rawpmu_maps_thread *maps)
{
	if (maps->origin == RAWPMU_ORIGIN_EXEC)
		emit_range(emitter, RAWPMU_ALL_ADDRESSES, EMIT_ALL);
	else if (maps->origin == RAWPMU_ORIGIN_UNKNOWN ||
		 (emit_range(emitter, RAWPMU_ALL_ADDRESSES, EMIT_NONE) &&
		  !is_as_inherited(maps, emitter->space)))
		emit_afresh(emitter, RAWPMU_ALL_ADDRESSES, 0);
}

static void start_space(struct emitter *emitter, struct rawpmu_maps_thread *maps)
{
	/* Another thread of the process may be in the scope already. */
	struct rawpmu_space *shared = maps->space == &rawpmu_unknown_space ?
		rawpmu_space_find(emitter->ctx, current, emitter->mm) : NULL;

	emitter->space = shared ?: rawpmu_space_create(emitter->ctx, current, emitter->mm);
	/* A space outlasts its threads' ends, at which the reader forgets the process. */
	if (shared)
		emit_range(emitter, RAWPMU_ALL_ADDRESSES, EMIT_ALL);
	else
		emit_new_process(emitter, maps);
	rawpmu_maps_leave(maps);
	WRITE_ONCE(maps->space, emitter->space);
}

/* After a breakpoint. To spare a search at each, look only if the amount of code has changed. */
static void emit_kernels_code(struct emitter *emitter)
{
	struct rawpmu_space *space = emitter->space;
	unsigned long pages = READ_ONCE(emitter->mm->exec_vm), version = READ_ONCE(space->version);

	if (pages == READ_ONCE(space->scanned_pages) &&
	    version == READ_ONCE(space->scanned_version))
		return;
	if (!emit_range(emitter, RAWPMU_ALL_ADDRESSES, EMIT_NEW))
		return;
	WRITE_ONCE(space->scanned_pages, pages);
	WRITE_ONCE(space->scanned_version, version);
}

static void emit_after_syscall(struct emitter *emitter, struct rawpmu_maps_thread *maps)
{
	if (!rawpmu_space_is_of(emitter->space, emitter->mm))
		start_space(emitter, maps);
	if (rawpmu_change_is_pending(&maps->change) && !emit_change(emitter, &maps->change))
		return;
	if (rawpmu_space_take_unowned(emitter->space, &maps->change))
		emit_change(emitter, &maps->change);
	rawpmu_space_read_version(emitter->space, &maps->version);
}

void rawpmu_maps_task_work(struct rawpmu_maps_thread *maps)
{
	const struct rawpmu_thread *thread = maps->writer->thread;
	struct emitter emitter = {
		.ctx = thread->ctx,
		.queue = maps->writer->queue,
		.maps = maps,
		.mm = current->mm,
		.space = maps->space,
		.pid = thread->pid,
		.tid = thread->tid,
		.consumed = LIST_HEAD_INIT(emitter.consumed),
	};

	if (!maps->left_syscall && !maps->hit_breakpoint)
		return;
	emitter.keep = rawpmu_writer_waits(maps->writer);
	if (maps->left_syscall)
		emit_after_syscall(&emitter, maps);
	else
		emit_kernels_code(&emitter);
	maps->left_syscall = false;
	maps->up_to_date = false;
	maps->hit_breakpoint = false;
}
