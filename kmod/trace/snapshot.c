// SPDX-License-Identifier: GPL-2.0
/* A traced thread's history on demand. */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/smp.h>
#include <linux/ktime.h>
#include <linux/uaccess.h>

#include "core/clock.h"
#include "record.h"
#include "snapshot.h"
#include "task/attach.h"
#include "task/sched.h"
#include "trace.h"

static struct rawpmu_thread *get_traced(struct task_struct *task)
{
	struct rawpmu_thread *thread;

	rcu_read_lock();
	thread = rawpmu_thread_find_traced(task);
	if (thread && (READ_ONCE(thread->dormant) || !refcount_inc_not_zero(&thread->ref)))
		thread = NULL;
	rcu_read_unlock();
	return thread;
}

static int check_access(struct rawpmu_call *call, struct task_struct *task,
			const struct rawpmu_thread *thread)
{
	if (same_thread_group(task, current))
		return 0;
	if (thread && thread->ctx == call->ctx && !READ_ONCE(thread->foreign))
		return 0;
	return rawpmu_require(call, CAP_SYS_PTRACE, "a snapshot of another process");
}

static void drain_if_running(void *thread)
{
	if (thread == __this_cpu_read(rawpmu_traced))
		rawpmu_trace_drain(thread);
}

/* Returns the history's total as of the copy. */
static u64 copy_history(struct rawpmu_thread *thread, struct rawpmu_snapshot *snapshot)
{
	const struct rawpmu_history_shape *shape = &thread->ctx->trace->mode.shape;
	const struct rawpmu_history *history = &thread->history;
	struct rawpmu_record *record = &snapshot->record;
	unsigned int seq;
	u64 total;

	do {
		seq = read_seqcount_begin(&history->seq);
		total = history->total;
		rawpmu_history_describe(history, shape, READ_ONCE(thread->reported), record);
		rawpmu_record_write_branches((void *)snapshot + sizeof(*record), record, history);
	} while (read_seqcount_retry(&history->seq, seq));

	record->size = rawpmu_record_size(shape, record->nr_branches);
	return total;
}

static int take_snapshot(struct rawpmu_call *call, struct task_struct *task,
			 struct rawpmu_thread *thread, struct rawpmu_snapshot_request *request)
{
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

	err = rawpmu_trace_permitted(call, thread->ctx->trace);
	if (err)
		return err;

	/* A thread that is not on that CPU, or has left it, drained as it left. */
	if (READ_ONCE(task->on_cpu))
		smp_call_function_single(snapshot.record.cpu, drain_if_running, thread, true);
	smp_rmb(); /* on_cpu is cleared with a release, after the switch probe */
	total = copy_history(thread, &snapshot);
	snapshot.record.time_ns = ktime_get_mono_fast_ns() + rawpmu_clock_offset_ns();
	if (thread->ctx != call->ctx)
		snapshot.record.flags |= RAWPMU_FLAG_FOREIGN;

	/* Again, since the thread may have passed through a secure exec. */
	err = check_access(call, task, thread);
	if (err)
		return err;
	if (request->record_size < snapshot.record.size)
		return rawpmu_refuse(call, -EINVAL, "the snapshot needs %u bytes",
				     snapshot.record.size);
	if (copy_to_user(u64_to_user_ptr(request->record), &snapshot, snapshot.record.size))
		return -EFAULT;

	/* With no ring, the context's own snapshots are the thread's records. */
	if (thread->ctx == call->ctx && !rawpmu_trace_has_ring(call->ctx->trace))
		WRITE_ONCE(thread->reported, total);
	return 0;
}

int rawpmu_snapshot(struct rawpmu_call *call, struct rawpmu_snapshot_request *request)
{
	struct rawpmu_thread *thread;
	struct task_struct *task;
	int err;

	if (request->reserved)
		return -EINVAL;
	task = rawpmu_get_task(call, request->tid);
	if (!task)
		return -ESRCH;

	thread = get_traced(task);
	err = check_access(call, task, thread);
	if (!err && thread)
		err = take_snapshot(call, task, thread, request);
	else if (!err)
		err = rawpmu_refuse(call, -ENODATA,
				    "thread %d is not traced, so it has no history: attach to it first",
				    task_pid_vnr(task));

	if (thread)
		rawpmu_thread_put(thread);
	put_task_struct(task);
	return err;
}
