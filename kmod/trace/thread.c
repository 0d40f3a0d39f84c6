// SPDX-License-Identifier: GPL-2.0
/* What tracing does as a thread is attached, forks, execs and ends. */
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "arguments.h"
#include "count/thread.h"
#include "emulation.h"
#include "identity.h"
#include "probes.h"
#include "record.h"
#include "recording.h"
#include "thread.h"

static int permitted(struct rawpmu_request *req)
{
	return rawpmu_trace_permitted(req, req->ctx->trace);
}

static bool makes_threads_wait(const struct rawpmu_context *ctx)
{
	return !(ctx->trace->config.flags & (RAWPMU_TRACE_NO_RING | RAWPMU_TRACE_DROP));
}

/* Only now is it known whether records will have counts. */
static int start(struct rawpmu_context *ctx)
{
	struct rawpmu_trace *trace = ctx->trace;
	size_t largest = rawpmu_record_size(&trace->mode.shape, trace->config.depth) +
			 rawpmu_counted_record_size(ctx);

	if (trace->config.flags & RAWPMU_TRACE_IDENTITY)
		largest += RAWPMU_IDENTITY_SIZE;
	if (makes_threads_wait(ctx))
		rawpmu_queue_set_slot_size(&trace->queue, largest, trace->args_room);
	return rawpmu_trace_probes_get();
}

static void stop(struct rawpmu_context *ctx)
{
	rawpmu_trace_probes_put();
}

static size_t state_size(const struct rawpmu_context *ctx)
{
	return sizeof(struct rawpmu_traced) + rawpmu_queue_slots_size(&ctx->trace->queue);
}

/* A privileged tracer displaces one that is not, so that no process can hide from root. */
static struct rawpmu_thread *find_conflict(struct rawpmu_request *req, struct task_struct *task,
					   bool privileged)
{
	struct rawpmu_thread *other = rawpmu_find_traced(task);

	if (!other || other->ctx == req->ctx)
		return NULL;
	if (privileged && !other->attachment.privileged)
		return other;
	return ERR_PTR(rawpmu_refuse(req, -EBUSY,
				     "thread %d is already traced: 'rawpmu status' lists the tracers",
				     rawpmu_visible_tid(task)));
}

/* The process's code is described before any record that needs it. */
static void begin_attach(struct rawpmu_context *ctx, struct task_struct *task)
{
	struct rawpmu_trace *trace = ctx->trace;

	if (rawpmu_trace_has_maps(trace))
		rawpmu_maps_attach(ctx, &trace->queue, task, &trace->attach_space);
}

static void end_attach(struct rawpmu_context *ctx, struct task_struct *task, bool attached)
{
	/* There may have been an exec before the threads could report it themselves. */
	if (attached)
		begin_attach(ctx, task);
	rawpmu_space_put(ctx->trace->attach_space);
	ctx->trace->attach_space = NULL;
}

static void inherit_history(struct rawpmu_traced *child, struct task_struct *task,
			    const struct rawpmu_traced *creator)
{
	rawpmu_history_inherit(&child->history, &creator->history);
	/* No call is open on a new stack. */
	if (child->trace->mode.shape.call_stack &&
	    user_stack_pointer(task_pt_regs(task)) != user_stack_pointer(task_pt_regs(current)))
		rawpmu_history_restart(&child->history, false);
}

static void init(struct rawpmu_thread *thread, struct task_struct *task,
		 const struct rawpmu_thread *creator)
{
	struct rawpmu_traced *traced = rawpmu_traced_of(thread);
	struct rawpmu_trace *trace = thread->ctx->trace;

	traced->trace = trace;
	traced->writer = (struct rawpmu_writer){
		.slots.memory = traced->slots,
		.thread = thread,
		.queue = &trace->queue,
	};
	traced->counts = rawpmu_counted_of(thread);
	traced->paused = !rawpmu_trace_has_branches(trace);
	traced->seen_from_start = creator;
	traced->maps.writer = &traced->writer;
	rawpmu_identity_forget(traced);
	seqcount_init(&traced->history.seq);

	/* A child gets its long slots in task work, before its first syscall. */
	if (!creator) {
		traced->just_attached = true;
		rawpmu_queue_add_long_slots(&trace->queue, &traced->writer.slots);
	}
	/* It is for a scope's reserve. */
	if (!task)
		return;

	traced->writer.is_reader = same_thread_group(task, thread->ctx->opener);
	if (creator)
		inherit_history(traced, task, rawpmu_traced_of(creator));
	else
		rawpmu_maps_join(&traced->maps, trace->attach_space);
}

static void joined(struct rawpmu_thread *thread, enum rawpmu_join_point point)
{
	struct rawpmu_traced *traced = rawpmu_traced_of(thread);

	if (rawpmu_trace_has_maps(traced->trace))
		rawpmu_maps_joined_scope(&traced->maps);
	if (point == RAWPMU_JOIN_FROM_USER)
		return;

	/* The syscall began outside the scope, if there was one at all. It ends as it began. */
	traced->in_syscall = true;
	traced->kind = RAWPMU_SYSCALL_PLAIN;
	if (point == RAWPMU_JOIN_AT_SYSCALL_EXIT)
		rawpmu_maps_note_untraced(task_pt_regs(current), true);
}

static void forked(struct rawpmu_thread *thread, struct rawpmu_thread *child,
		   struct task_struct *task, u32 flags)
{
	struct rawpmu_traced *traced = rawpmu_traced_of(thread);
	struct rawpmu_record record = {
		.type = RAWPMU_RECORD_FORK,
		.ip = KSTK_EIP(current),
		.fork = { .child = task_pid_nr_ns(task, thread->ctx->pid_ns), .flags = flags },
	};

	rawpmu_record_emit(traced, &record);
	if (child && !child->attachment.awaits_exec && rawpmu_trace_has_maps(traced->trace))
		rawpmu_maps_forked(&traced->maps, &rawpmu_traced_of(child)->maps, task);
}

static void execed(struct rawpmu_thread *thread, u32 old_tid, const struct linux_binprm *bprm)
{
	struct rawpmu_traced *traced = rawpmu_traced_of(thread);
	struct rawpmu_record record = {
		.type = RAWPMU_RECORD_EXEC,
		.ip = KSTK_EIP(current),
		.exec.old_tid = old_tid,
	};

	traced->seen_from_start = true;
	rawpmu_history_restart(&traced->history, false);
	WRITE_ONCE(traced->reported, traced->history.total);
	/* The exec left this task alone in its process, so the name is stable. */
	strscpy(record.exec.comm, current->comm, sizeof(record.exec.comm));
	/* The thread's id may be new to the reader. */
	rawpmu_identity_forget(traced);
	rawpmu_arguments_emit_exec(traced, &record, bprm);
	if (rawpmu_trace_has_maps(traced->trace))
		rawpmu_maps_execed(&traced->maps);
}

static void ended(struct rawpmu_thread *thread, enum rawpmu_end_reason reason, u32 status)
{
	struct rawpmu_traced *traced = rawpmu_traced_of(thread);
	struct rawpmu_record record = {
		.type = RAWPMU_RECORD_END,
		.end = { .reason = reason, .status = status },
	};

	/* Its task work may be making MAP records, and none may come after this one. */
	WRITE_ONCE(traced->writer.slots.closed, true);
	/* In the other cases this runs in another task, or in a program that is not ours to see. */
	if (reason == RAWPMU_END_EXIT || reason == RAWPMU_END_KILLED)
		rawpmu_record_emit(traced, &record);
	else
		rawpmu_record_emit_plain(traced, &record);
}

static void release(struct rawpmu_thread *thread)
{
	struct rawpmu_traced *traced = rawpmu_traced_of(thread);

	rawpmu_maps_leave(&traced->maps);
	rawpmu_slots_release(&traced->writer.slots);
}

static void task_work(struct rawpmu_thread *thread)
{
	struct rawpmu_traced *traced = rawpmu_traced_of(thread);

	/* KVM and io_uring run task work within a syscall. Then its exit resumes the recording. */
	local_irq_disable();
	if (traced == __this_cpu_read(rawpmu_current_traced) && !traced->in_syscall &&
	    !rawpmu_in_guest_run())
		rawpmu_recording_resume(traced);
	local_irq_enable();

	rawpmu_emulation_task_work(traced);
	if (!rawpmu_writer_wait(&traced->writer))
		return;
	rawpmu_queue_add_long_slots(traced->writer.queue, &traced->writer.slots);
	rawpmu_maps_task_work(&traced->maps);
}

const struct rawpmu_feature rawpmu_trace_feature = {
	.permitted = permitted,
	.state_size = state_size,
	.find_conflict = find_conflict,
	.init = init,
	.load = rawpmu_recording_load,
	.unload = rawpmu_recording_unload,
	.start = start,
	.stop = stop,
	.begin_attach = begin_attach,
	.end_attach = end_attach,
	.makes_threads_wait = makes_threads_wait,
	.join = joined,
	.fork = forked,
	.prepare_exec = rawpmu_arguments_prepare_exec,
	.exec = execed,
	.end = ended,
	.release = release,
	.task_work = task_work,
};
