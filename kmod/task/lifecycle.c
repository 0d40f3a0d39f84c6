// SPDX-License-Identifier: GPL-2.0
/* Following threads through fork, exec and exit. */
#include <linux/sched/task_stack.h>

#include "compat/dumpable.h"
#include "compat/user_worker.h"
#include "core/account.h"
#include "count/count.h"
#include "probes.h"
#include "sched.h"
#include "task_work.h"
#include "thread.h"
#include "trace/record.h"
#include "trace/trace.h"

/* Calls @visit for each context that follows current, with the hardware unloaded. */
static void visit_current(void (*visit)(struct rawpmu_thread *thread, void *arg), void *arg)
{
	struct rawpmu_thread *thread;
	unsigned long flags;

	/* Even for a task that nobody follows yet: attaching relies on this lock. */
	raw_spin_lock_irqsave(&rawpmu_thread_lock, flags);
	rawpmu_sched_unload();
	rawpmu_for_each_thread(thread, current)
		visit(thread, arg);
	rawpmu_sched_load();
	raw_spin_unlock_irqrestore(&rawpmu_thread_lock, flags);
}

/* With RT's sleeping locks in the allocator, a probe cannot allocate at all. */
#define PROBES_CAN_ALLOCATE	(!IS_ENABLED(CONFIG_PREEMPT_RT))

/*
 * Pending task work pins the module, and a user worker may put it off for long, or
 * as vhost's do for ever. Only io_uring's create others, and so can need a spare.
 */
static void renew_spare(struct rawpmu_thread *thread, struct task_struct *task)
{
	if (rawpmu_is_user_worker(task) && (PROBES_CAN_ALLOCATE || !(task->flags & PF_IO_WORKER)))
		return;
	if (thread->follow)
		rawpmu_work_queue(thread, task);
}

static void inherit(struct rawpmu_thread *creator, struct task_struct *task)
{
	struct rawpmu_thread *child = creator->spare;

	creator->spare = NULL;
	child->attach_id = creator->attach_id;
	child->follow = true;
	child->privileged = creator->privileged;
	child->foreign = creator->foreign;
	child->dormant = creator->dormant;
	if (creator->counts)
		rawpmu_count_grant(child, creator->counts->rdpmc && same_thread_group(task, current) &&
				   !rawpmu_is_user_worker(task));
	rawpmu_history_inherit(&child->history, &creator->history);
	/* No call is open on a new stack. */
	if (child->ctx->trace && child->ctx->trace->mode.shape.call_stack &&
	    user_stack_pointer(task_pt_regs(task)) != user_stack_pointer(task_pt_regs(current)))
		rawpmu_history_restart(&child->history, false);
	rawpmu_thread_link(child, task);
	renew_spare(child, task);
}

/* Returns 0, or the flags of a fork record that say why @task is not followed. */
static u32 follow_child(struct rawpmu_thread *creator, struct task_struct *task)
{
	if (!creator->follow)
		return RAWPMU_FORK_UNTRACED;
	if (!creator->spare) {
		rawpmu_thread_lose(creator, RAWPMU_UNTRACED_NO_MEMORY);
		return RAWPMU_FORK_UNTRACED | RAWPMU_FORK_NO_MEMORY;
	}
	if (!rawpmu_account_charge(creator->ctx->account, 1)) {
		rawpmu_thread_lose(creator, RAWPMU_UNTRACED_AT_LIMIT);
		return RAWPMU_FORK_UNTRACED | RAWPMU_FORK_AT_LIMIT;
	}
	inherit(creator, task);
	return 0;
}

static void forked(struct rawpmu_thread *thread, void *arg)
{
	struct task_struct *child = arg;
	struct rawpmu_record record = {
		.type = RAWPMU_RECORD_FORK,
		.ip = KSTK_EIP(current),
		.fork.child = task_pid_nr_ns(child, thread->ctx->pid_ns),
		.fork.flags = same_thread_group(child, current) ? RAWPMU_FORK_THREAD : 0,
	};

	record.fork.flags |= follow_child(thread, child);
	rawpmu_record_emit(thread, &record);
	if (!(record.fork.flags & RAWPMU_FORK_UNTRACED))
		rawpmu_maps_forked(thread, rawpmu_thread_find(child, thread->ctx), child);
	renew_spare(thread, current);
}

void rawpmu_probe_fork(void *data, struct task_struct *creator, struct task_struct *child)
{
	visit_current(forked, child);
}

/* One syscall can create many, so they get no fork record: there is no room for that. */
static void created_user_worker(struct rawpmu_thread *thread, void *worker)
{
	if (!thread->counts)
		return;
	follow_child(thread, worker);
	renew_spare(thread, current);
}

/* An earlier user worker may have taken the spare, with no task work since. */
static void allocate_spares(void)
{
	struct rawpmu_thread *thread;
	unsigned long flags;

	local_irq_save(flags);
	rawpmu_for_each_thread(thread, current) {
		if (thread->counts && thread->follow && !thread->spare)
			thread->spare = rawpmu_thread_alloc(thread->ctx, GFP_ATOMIC | __GFP_NOWARN);
	}
	local_irq_restore(flags);
}

/*
 * User workers, such as io_uring's, do not pass the fork probe. They have no
 * syscalls or user branches to trace, but their work is the process's to count.
 */
RAWPMU_NEWTASK_PROBE(rawpmu_probe_newtask)
{
	if (!rawpmu_is_user_worker(task))
		return;
	if (PROBES_CAN_ALLOCATE)
		allocate_spares();
	visit_current(created_user_worker, task);
}

static void execed(struct rawpmu_thread *thread, void *arg)
{
	const struct linux_binprm *bprm = arg;
	bool secure = bprm->secureexec || !rawpmu_owner_may_dump_current();
	struct rawpmu_record record = {
		.type = RAWPMU_RECORD_EXEC,
		.ip = KSTK_EIP(current),
		.exec.old_tid = thread->tid,
	};

	thread->dormant = false;
	rawpmu_count_grant(thread, false);
	if (secure && !thread->privileged) {
		rawpmu_thread_lose(thread, RAWPMU_UNTRACED_SECURE_EXEC);
		rawpmu_thread_unlink(thread);
		rawpmu_thread_end(thread, RAWPMU_END_EXEC, 0);
		return;
	}
	if (secure)
		WRITE_ONCE(thread->foreign, true);

	rawpmu_thread_take_ids(thread, current);
	rawpmu_history_restart(&thread->history, false);
	WRITE_ONCE(thread->reported, thread->history.total);
	/* The exec left this task alone in its process, so the name is stable. */
	strscpy(record.exec.comm, current->comm, sizeof(record.exec.comm));
	rawpmu_record_emit(thread, &record);
	if (rawpmu_trace_has_maps(thread->ctx->trace))
		rawpmu_maps_execed(thread);
}

void rawpmu_probe_exec(void *data, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *bprm)
{
	visit_current(execed, bprm);
}

static void exited(struct rawpmu_thread *thread, void *unused)
{
	int signo = current->exit_code & 0x7f;

	rawpmu_thread_unlink(thread);
	if (signo)
		rawpmu_thread_end(thread, RAWPMU_END_KILLED, signo);
	else
		rawpmu_thread_end(thread, RAWPMU_END_EXIT, (current->exit_code >> 8) & 0xff);
}

RAWPMU_EXIT_PROBE(rawpmu_probe_exit)
{
	visit_current(exited, NULL);
	if (!atomic_read(&task->signal->live))
		rawpmu_work_opener_exited(task);
}
