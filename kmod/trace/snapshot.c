// SPDX-License-Identifier: GPL-2.0
/* A traced thread's history on demand. */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/smp.h>
#include <linux/ktime.h>
#include <linux/uaccess.h>

#include "core/clock.h"
#include "inspect.h"
#include "record.h"
#include "recording.h"
#include "snapshot.h"

static struct rawpmu_thread *get_traced(struct task_struct *task)
{
	struct rawpmu_thread *thread;

	rcu_read_lock();
	thread = rawpmu_find_traced(task);
	if (thread &&
	    (READ_ONCE(thread->attachment.awaits_exec) || !refcount_inc_not_zero(&thread->ref)))
		thread = NULL;
	rcu_read_unlock();
	return thread;
}

static int check_access(struct rawpmu_request *req, struct task_struct *task,
			const struct rawpmu_thread *thread)
{
	if (same_thread_group(task, current))
		return 0;
	if (thread && thread->ctx == req->ctx && !READ_ONCE(thread->attachment.needs_ptrace))
		return 0;
	return rawpmu_require(req, CAP_SYS_PTRACE, "a snapshot of another process");
}

static void drain_if_running(void *traced)
{
	if (traced != __this_cpu_read(rawpmu_current_traced))
		return;
	rawpmu_recording_drain(traced);
	rawpmu_recording_note_registers(traced);
}

/* Returns the history's total as of the copy. */
static u64 copy_history(struct rawpmu_traced *traced, struct rawpmu_snapshot *snapshot)
{
	const struct rawpmu_history_shape *shape = &traced->trace->mode.shape;
	const struct rawpmu_history *history = &traced->history;
	struct rawpmu_record *record = &snapshot->record;
	unsigned int seq;
	u64 total;

	do {
		seq = read_seqcount_begin(&history->seq);
		total = history->total;
		rawpmu_history_describe(history, shape, READ_ONCE(traced->reported), record);
		rawpmu_record_write_branches((void *)snapshot + sizeof(*record), record, history);
	} while (read_seqcount_retry(&history->seq, seq));

	record->size = rawpmu_record_size(shape, record->nr_branches);
	return total;
}

static int take_snapshot(struct rawpmu_request *req, struct task_struct *task,
			 struct rawpmu_thread *thread, struct rawpmu_snapshot_request *args)
{
	struct rawpmu_traced *traced = rawpmu_traced_of(thread);
	struct rawpmu_snapshot snapshot = {
		.record = {
			.type = RAWPMU_RECORD_SNAPSHOT,
			.pid = task_tgid_vnr(task),
			.tid = task_pid_vnr(task),
			.cpu = task_cpu(task),
		},
	};
	u64 total;
	int err;

	err = rawpmu_trace_permitted(req, traced->trace);
	if (err)
		return err;

	/* A thread that is not on that CPU, or has left it, drained as it left. */
	if (READ_ONCE(task->on_cpu))
		smp_call_function_single(snapshot.record.cpu, drain_if_running, traced, true);
	smp_rmb(); /* on_cpu is cleared with a release, after the switch probe */
	total = copy_history(traced, &snapshot);
	snapshot.record.time_ns = ktime_get_mono_fast_ns() + rawpmu_clock_offset_ns();
	if (thread->ctx != req->ctx)
		snapshot.record.flags |= RAWPMU_FLAG_FOREIGN;
	else if (args->flags & RAWPMU_SNAPSHOT_INSPECT)
		rawpmu_inspect(task, traced, &snapshot);

	/* Again, since the thread may have passed through a secure exec. */
	err = check_access(req, task, thread);
	if (err)
		return err;
	if (args->record_size < snapshot.record.size)
		return rawpmu_refuse(req, -EINVAL, "the snapshot needs %u bytes",
				     snapshot.record.size);
	if (copy_to_user(u64_to_user_ptr(args->record), &snapshot, snapshot.record.size))
		return -EFAULT;

	/* With no ring, the context's own snapshots are the thread's records. */
	if (thread->ctx == req->ctx && !rawpmu_trace_has_ring(req->ctx->trace))
		WRITE_ONCE(traced->reported, total);
	return 0;
}

int rawpmu_snapshot(struct rawpmu_request *req, struct rawpmu_snapshot_request *args)
{
	struct rawpmu_thread *thread;
	struct task_struct *task;
	int err;

	if (args->reserved || args->flags & ~RAWPMU_SNAPSHOT_INSPECT)
		return -EINVAL;
	task = rawpmu_get_task(req, args->tid);
	if (!task)
		return -ESRCH;

	thread = get_traced(task);
	err = check_access(req, task, thread);
	if (!err && thread)
		err = take_snapshot(req, task, thread, args);
	else if (!err)
		err = rawpmu_refuse(req, -ENODATA,
				    "thread %d is not traced, so it has no history: attach to it first",
				    task_pid_vnr(task));

	if (thread)
		rawpmu_thread_put(thread);
	put_task_struct(task);
	return err;
}
