// SPDX-License-Identifier: GPL-2.0
/* What probes cannot do, done on the way back to user mode: allocate and wait. */
#include <linux/module.h>
#include <linux/sched/signal.h>

#include "compat/task_work.h"
#include "sched.h"
#include "task_work.h"
#include "trace/emulation.h"
#include "trace/trace.h"
#include "x86/syscall_abi.h"

bool rawpmu_work_waits(const struct rawpmu_thread *thread)
{
	const struct rawpmu_context *ctx = thread->ctx;

	/* The opener's process is the reader, so it must not wait for itself. */
	return !(ctx->trace->config.flags & RAWPMU_TRACE_DROP) && !thread->of_opener &&
	       atomic_read(&ctx->opener->signal->live);
}

/* Task work also runs after SIGKILL was consumed, when nothing could end a wait. */
static bool dying(void)
{
	const struct signal_struct *signal = current->signal;

	return current->flags & (PF_EXITING | PF_SIGNALED) ||
	       READ_ONCE(signal->flags) & SIGNAL_GROUP_EXIT || READ_ONCE(signal->group_exec_task);
}

static bool may_go_on(const struct rawpmu_thread *thread)
{
	return !READ_ONCE(thread->slots_used) || READ_ONCE(thread->ended) ||
	       !rawpmu_work_waits(thread) || dying();
}

bool rawpmu_work_wait(struct rawpmu_thread *thread)
{
	return !rcuwait_wait_event(&thread->wait, may_go_on(thread),
				   TASK_KILLABLE | TASK_FREEZABLE | TASK_NOLOAD) &&
	       !READ_ONCE(thread->unlinked) && !dying();
}

static void catch_up(struct callback_head *work)
{
	struct rawpmu_thread *thread = container_of(work, struct rawpmu_thread, work);

	/* Go last. The work behind ours, such as closing a pipe, may be what the reader needs. */
	if (work->next && !(current->flags & PF_EXITING)) {
		rawpmu_task_work_add(current, work);
		return;
	}

	local_irq_disable();
	thread->work_pending = false;
	/* KVM and io_uring run task work within a syscall, whose exit is then what unparks. */
	if (thread == __this_cpu_read(rawpmu_traced) && !thread->in_syscall &&
	    !rawpmu_syscall_in_guest_run())
		rawpmu_trace_unpark(thread);
	local_irq_enable();

	rawpmu_uprobe_catch_up(thread);
	if (rawpmu_work_wait(thread)) {
		rawpmu_maps_catch_up(thread);
		/* Failure shows in the next fork record, which also tries again. */
		if (thread->follow && !thread->spare)
			thread->spare = rawpmu_thread_alloc(thread->ctx, GFP_KERNEL);
	}

	rawpmu_thread_put(thread);
	/* The module's exit waits for the few instructions after this. */
	module_put(THIS_MODULE);
}

void rawpmu_work_queue(struct rawpmu_thread *thread, struct task_struct *task)
{
	if (thread->work_pending || task->flags & PF_EXITING)
		return;

	/* Pending work cannot be cancelled, so it pins what it uses. */
	thread->work_pending = true;
	refcount_inc(&thread->ref);
	__module_get(THIS_MODULE);
	init_task_work(&thread->work, catch_up);
	rawpmu_task_work_add(task, &thread->work);
}

void rawpmu_work_opener_exited(struct task_struct *task)
{
	struct rawpmu_context *ctx;
	struct rawpmu_thread *thread;
	unsigned long flags;

	raw_spin_lock_irqsave(&rawpmu_thread_lock, flags);
	list_for_each_entry(ctx, &rawpmu_contexts, node) {
		if (!same_thread_group(ctx->opener, task))
			continue;
		list_for_each_entry(thread, &ctx->threads, node)
			rcuwait_wake_up(&thread->wait);
	}
	raw_spin_unlock_irqrestore(&rawpmu_thread_lock, flags);
}
