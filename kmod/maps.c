// SPDX-License-Identifier: GPL-2.0
/*
 * Telling the reader which code is mapped where.
 *
 * A probe cannot look at mappings, so it only notes the range that a syscall
 * touched. Task work then describes that range as it is, under the mapping lock,
 * so the records of racing threads agree with the order of their changes.
 */
#include <linux/ipc.h>
#include <linux/jhash.h>
#include <linux/mman.h>
#include <linux/personality.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <uapi/linux/shm.h>

#include "mapped_file.h"
#include "trace.h"
#include "work.h"
#include "x86/mapping_calls.h"

#define ALL_ADDRESSES	(ULONG_MAX & PAGE_MASK)

/* Who is telling. Without @thread it is the request that attaches the process. */
struct teller {
	struct rawpmu_context *ctx;
	struct rawpmu_thread *thread;
	struct mm_struct *mm;
	u32 pid;
	u32 tid;
	bool keep;
	bool told_code;
	struct list_head consumed;	/* parcels to free once the mapping lock is dropped */
};

static struct vm_area_struct *find_code(struct mm_struct *mm, unsigned long start,
					unsigned long end)
{
	VMA_ITERATOR(vmi, mm, start);
	struct vm_area_struct *vma;

	for_each_vma_range(vmi, vma, end) {
		if (vma->vm_flags & VM_EXEC)
			return vma;
	}
	return NULL;
}

static void send(struct teller *teller, struct rawpmu_parcel *parcel)
{
	if (parcel) {
		struct rawpmu_record *record = (void *)parcel->slot.record;

		record->pid = teller->pid;
		record->tid = teller->tid;
		record->cpu = raw_smp_processor_id();
	}
	rawpmu_queue_put_parcel(teller->ctx, teller->thread, parcel, teller->keep,
				&teller->consumed);
}

/* Tells the first hole or mapping in the range, and returns where that ends. */
static unsigned long tell_next(struct teller *teller, unsigned long start, unsigned long end,
			       bool holes)
{
	struct vm_area_struct *vma = find_code(teller->mm, start, end);
	unsigned long hole_end = vma ? vma->vm_start : end;

	if (holes && hole_end > start) {
		send(teller, rawpmu_describe_hole(start, hole_end));
		return hole_end;
	}
	if (!vma)
		return end;

	if (vma->vm_flags & VM_WRITE)
		WRITE_ONCE(teller->ctx->trace->saw_writable_code, true);
	send(teller, rawpmu_describe_mapping(vma));
	teller->told_code = true;
	return vma->vm_end;
}

/* False if the caller or its context is ending. */
static bool tell_range(struct teller *teller, struct rawpmu_addresses range, bool holes)
{
	while (range.start < range.end) {
		if (mmap_read_lock_killable(teller->mm))
			return false;
		INIT_LIST_HEAD(&teller->consumed);
		range.start = tell_next(teller, range.start, range.end, holes);
		mmap_read_unlock(teller->mm);
		rawpmu_parcels_free(&teller->consumed);
		if (teller->thread && !rawpmu_work_wait(teller->thread))
			return false;
		cond_resched();
	}
	return true;
}

static u32 fingerprint_code(struct mm_struct *mm)
{
	struct vm_area_struct *vma;
	unsigned long next = 0;
	u32 hash = 0;

	while ((vma = find_code(mm, next, ALL_ADDRESSES))) {
		u64 facts[] = {
			vma->vm_start, vma->vm_end, vma->vm_pgoff, vma->vm_flags,
			(unsigned long)vma->vm_file,
		};
		unsigned int i;

		for (i = 0; i < ARRAY_SIZE(facts); i++)
			hash = jhash_2words(lower_32_bits(facts[i]), upper_32_bits(facts[i]), hash);
		next = vma->vm_end;
	}
	return hash ?: 1;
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

static void tell_process(struct rawpmu_context *ctx, struct task_struct *task, u32 *fingerprint)
{
	struct teller teller = {
		.ctx = ctx,
		.mm = get_process_mm(task),
		.pid = task_tgid_nr_ns(task, ctx->pid_ns),
		.tid = task_pid_nr_ns(task, ctx->pid_ns),
		/* The caller cannot wait for itself, so only a privileged one may queue them all. */
		.keep = !same_thread_group(task, current),
	};
	u32 told = *fingerprint;

	if (!teller.mm)
		return;
	if (!mmap_read_lock_killable(teller.mm)) {
		*fingerprint = fingerprint_code(teller.mm);
		mmap_read_unlock(teller.mm);
	}
	if (*fingerprint != told)
		tell_range(&teller, (struct rawpmu_addresses){ 0, ALL_ADDRESSES }, told);
	mmput(teller.mm);
}

void rawpmu_maps_tell_all(struct rawpmu_context *ctx, struct task_struct *task, u32 *fingerprint)
{
	/* Or the old program's mappings could be told after the record of an exec. */
	if (down_read_killable(&task->signal->exec_update_lock))
		return;
	tell_process(ctx, task, fingerprint);
	up_read(&task->signal->exec_update_lock);
}

void rawpmu_maps_catch_up(struct rawpmu_thread *thread)
{
	struct teller teller = { thread->ctx, thread, current->mm, thread->pid, thread->tid };
	struct rawpmu_remap *remap = &thread->remap;

	if (remap->touched.start == remap->touched.end)
		return;
	teller.keep = rawpmu_work_waits(thread);
	if (tell_range(&teller, remap->touched, remap->may_have_lost) &&
	    (teller.told_code || remap->may_have_lost))
		tell_range(&teller, remap->vacated, true);
	remap->touched = (struct rawpmu_addresses){};
	remap->vacated = remap->touched;
}

/* A failed call can have done part of its work, so its arguments may be anything. */
static struct rawpmu_addresses pages_of(unsigned long start, unsigned long length)
{
	start &= PAGE_MASK;
	return (struct rawpmu_addresses){
		start, start + PAGE_ALIGN(min(length, ALL_ADDRESSES - start))
	};
}

static void note_range(struct rawpmu_thread *thread, unsigned long start, unsigned long length,
		       bool may_have_lost)
{
	thread->remap.touched = pages_of(start, length);
	thread->remap.may_have_lost = may_have_lost;
	rawpmu_work_queue(thread, current);
}

void rawpmu_maps_execed(struct rawpmu_thread *thread)
{
	note_range(thread, 0, ALL_ADDRESSES, false);
}

static bool makes_code(unsigned long protection)
{
	return protection & PROT_EXEC ||
	       (protection & PROT_READ && current->personality & READ_IMPLIES_EXEC);
}

static void note_heap(struct rawpmu_thread *thread, unsigned long new_end, bool may_have_lost)
{
	unsigned long old = PAGE_ALIGN(thread->remap.heap_end), new = PAGE_ALIGN(new_end);

	if (new > old && makes_code(PROT_READ))
		note_range(thread, old, new - old, false);
	else if (new < old && may_have_lost)
		note_range(thread, new, old - new, true);
}

/* The upper half of the first argument is a version. */
static bool ipc_changed_code(const u64 *args, bool may_have_lost)
{
	if ((u16)args[0] == SHMAT)
		return args[2] & SHM_EXEC || makes_code(PROT_READ) ||
		       (may_have_lost && args[2] & SHM_REMAP);
	return (u16)args[0] == SHMDT && may_have_lost;
}

void rawpmu_maps_syscall_leaving(struct rawpmu_thread *thread, struct pt_regs *regs)
{
	enum rawpmu_mapping_call kind = rawpmu_mapping_call(&thread->call.syscall);
	const u64 *args = thread->call.syscall.args;
	unsigned long result;
	bool changed, lost;

	if (kind == RAWPMU_MAPS_NOTHING)
		return;
	rawpmu_syscall_read_args(regs, &thread->call.syscall);
	result = rawpmu_syscall_result(regs);

	/*
	 * Most of these calls touch only data, and the kernel's count of code pages
	 * shows that cheaply. It leaves out writable code.
	 */
	changed = !thread->in_syscall || READ_ONCE(current->mm->exec_vm) != thread->remap.code_pages;
	lost = changed || READ_ONCE(thread->ctx->trace->saw_writable_code);

	switch (kind) {
	case RAWPMU_MAPS_MMAP:
		lost &= !!(args[3] & MAP_FIXED);
		if (IS_ERR_VALUE(result) ? lost : lost || makes_code(args[2]))
			note_range(thread, IS_ERR_VALUE(result) ? args[0] : result, args[1], lost);
		break;
	case RAWPMU_MAPS_MPROTECT:
		if (lost || makes_code(args[2]))
			note_range(thread, args[0], args[1], !makes_code(args[2]));
		break;
	case RAWPMU_MAPS_MUNMAP:
		if (lost)
			note_range(thread, args[0], args[1], true);
		break;
	case RAWPMU_MAPS_REPLACE:
		note_range(thread, args[0], args[1], false);
		break;
	case RAWPMU_MAPS_MREMAP:
		if (IS_ERR_VALUE(result))
			break;
		if (result != args[0])
			thread->remap.vacated = pages_of(args[0], args[1]);
		note_range(thread, result, max(args[1], args[2]), lost);
		break;
	case RAWPMU_MAPS_BRK:
		if (!IS_ERR_VALUE(result))
			note_heap(thread, result, lost);
		break;
	case RAWPMU_MAPS_SHMDT:
		if (lost && !result)
			note_range(thread, args[0], ALL_ADDRESSES, true);
		break;
	case RAWPMU_MAPS_IPC:
		if (ipc_changed_code(args, lost))
			note_range(thread, 0, ALL_ADDRESSES, true);
		break;
	case RAWPMU_MAPS_RETURNED:
	case RAWPMU_MAPS_SHMAT:
	case RAWPMU_MAPS_VDSO:
	case RAWPMU_MAPS_ANYWHERE:
		if (changed)
			note_range(thread, 0, ALL_ADDRESSES, true);
		else if ((kind == RAWPMU_MAPS_RETURNED || kind == RAWPMU_MAPS_SHMAT) && !IS_ERR_VALUE(result))
			note_range(thread, result, PAGE_SIZE, false);
		break;
	default:
		break;
	}
}

void rawpmu_maps_note_call(struct rawpmu_remap *remap, struct pt_regs *regs, bool leaving)
{
	struct rawpmu_thread *thread = container_of(remap, struct rawpmu_thread, remap);

	if (!leaving)
		rawpmu_maps_syscall_entered(remap);
	else if (rawpmu_trace_has_maps(thread->ctx->trace))
		rawpmu_maps_syscall_leaving(thread, regs);
}
