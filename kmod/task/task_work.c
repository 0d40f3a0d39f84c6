// SPDX-License-Identifier: GPL-2.0
/* A followed thread's task work. */
#include <linux/module.h>
#include <linux/sched/signal.h>

#include "compat/task_work.h"
#include "scope.h"
#include "task_work.h"

bool rawpmu_task_is_dying(void)
{
	const struct signal_struct *signal = current->signal;

	return current->flags & (PF_EXITING | PF_SIGNALED) ||
	       READ_ONCE(signal->flags) & SIGNAL_GROUP_EXIT || READ_ONCE(signal->group_exec_task);
}

static void run_task_work(struct callback_head *work)
{
	struct rawpmu_thread *thread = container_of(work, struct rawpmu_thread, work);

	/* Go last. The work behind ours, such as closing a pipe, may be what the reader needs. */
	if (work->next && !(current->flags & PF_EXITING)) {
		rawpmu_task_work_add(current, work);
		return;
	}

	local_irq_disable();
	thread->work_pending = false;
	local_irq_enable();

	rawpmu_call_features(thread->ctx, task_work, thread);
	/* A failure shows at the next fork, which also tries again. */
	if (!READ_ONCE(thread->unlinked) && !rawpmu_task_is_dying()) {
		rawpmu_thread_fill_spare(thread, GFP_KERNEL);
		if (thread->ctx->scope)
			rawpmu_scope_fill_reserve(thread->ctx->scope);
	}

	rawpmu_thread_put(thread);
	/* The module's exit waits for the few instructions after this. */
	module_put(THIS_MODULE);
}

void rawpmu_task_work_queue(struct rawpmu_thread *thread, struct task_struct *task)
{
	if (thread->work_pending || task->flags & PF_EXITING)
		return;

	/* Pending work cannot be cancelled, so it pins what it uses. */
	thread->work_pending = true;
	refcount_inc(&thread->ref);
	__module_get(THIS_MODULE);
	init_task_work(&thread->work, run_task_work);
	rawpmu_task_work_add(task, &thread->work);
}
