// SPDX-License-Identifier: GPL-2.0
/* Following threads through fork, exec and exit. */
#include <linux/sched/signal.h>

#include "compat/dumpable.h"
#include "compat/user_worker.h"
#include "core/account.h"
#include "lifecycle.h"
#include "sched.h"
#include "scope.h"
#include "task_work.h"

/* With RT's sleeping locks in the allocator, a probe cannot allocate at all. */
#define PROBES_CAN_ALLOCATE	(!IS_ENABLED(CONFIG_PREEMPT_RT))

LIST_HEAD(rawpmu_following_contexts);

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

/*
 * Queues task work to allocate the next spare. A user worker may never run it, which
 * would pin the module, so those are skipped. The exception is io_uring's on RT: they
 * create more workers, and the probe cannot allocate for those.
 */
static void renew_spare(struct rawpmu_thread *thread, struct task_struct *task)
{
	if (rawpmu_is_user_worker(task) && (PROBES_CAN_ALLOCATE || !(task->flags & PF_IO_WORKER)))
		return;
	if (thread->attachment.follow)
		rawpmu_task_work_queue(thread, task);
}

/* In a scope the child tries to join by itself, and must not be counted again then. */
static void lose_child(struct rawpmu_context *ctx, const struct task_struct *task,
		       enum rawpmu_untraced_cause cause)
{
	if (ctx->scope)
		rawpmu_scope_miss(ctx->scope, task, cause);
	else
		rawpmu_count_untraced(ctx, cause);
}

/* Returns the thread for @task, or NULL with the cause added to the RAWPMU_FORK_* in *@flags. */
static struct rawpmu_thread *follow_child(struct rawpmu_thread *creator, struct task_struct *task,
					  u32 *flags)
{
	struct rawpmu_thread *child = creator->spare;

	if (!creator->attachment.follow) {
		*flags |= RAWPMU_FORK_UNTRACED;
		return NULL;
	}
	if (!child) {
		lose_child(creator->ctx, task, RAWPMU_UNTRACED_NO_MEMORY);
		*flags |= RAWPMU_FORK_UNTRACED | RAWPMU_FORK_NO_MEMORY;
		return NULL;
	}
	if (!rawpmu_account_charge(creator->ctx->account, 1)) {
		lose_child(creator->ctx, task, RAWPMU_UNTRACED_AT_LIMIT);
		*flags |= RAWPMU_FORK_UNTRACED | RAWPMU_FORK_AT_LIMIT;
		return NULL;
	}

	creator->spare = NULL;
	child->attachment = creator->attachment;
	child->evicted = creator->evicted;
	rawpmu_call_features(child->ctx, init, child, task, creator);
	rawpmu_thread_link(child, task);
	renew_spare(child, task);
	return child;
}

static void forked(struct rawpmu_thread *thread, void *arg)
{
	struct task_struct *task = arg;
	u32 flags = same_thread_group(task, current) ? RAWPMU_FORK_THREAD : 0;
	struct rawpmu_thread *child = follow_child(thread, task, &flags);

	rawpmu_call_features(thread->ctx, fork, thread, child, task, flags);
	/* CLONE_INTO_CGROUP can put it outside. It has yet to run, so no CPU has loaded it. */
	if (child && thread->ctx->scope && !rawpmu_scope_keeps(child, task))
		rawpmu_thread_let_go(child, RAWPMU_END_DETACHED);
	renew_spare(thread, current);
}

void rawpmu_probe_fork(void *data, struct task_struct *creator, struct task_struct *child)
{
	visit_current(forked, child);
}

/* One syscall can create many, with no room for a record of each. So no fork hook runs. */
static void created_user_worker(struct rawpmu_thread *thread, void *worker)
{
	u32 unused = 0;

	if (!rawpmu_follows_workers(thread->ctx))
		return;
	follow_child(thread, worker, &unused);
	renew_spare(thread, current);
}

/* An earlier user worker may have taken the spare, with no task work since. */
static void allocate_spares(void)
{
	struct rawpmu_thread *thread;
	unsigned long flags;

	local_irq_save(flags);
	rawpmu_for_each_thread(thread, current) {
		if (rawpmu_follows_workers(thread->ctx))
			rawpmu_thread_fill_spare(thread, GFP_ATOMIC | __GFP_NOWARN);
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
	u32 old_tid = thread->tid;

	/* Its features may not have prepared for the exec, and it makes no more records but its last. */
	if (thread->evicted)
		return;
	thread->attachment.awaits_exec = false;
	if (secure && !thread->attachment.privileged) {
		rawpmu_count_untraced(thread->ctx, RAWPMU_UNTRACED_SECURE_EXEC);
		rawpmu_thread_let_go(thread, RAWPMU_END_EXEC);
		return;
	}
	if (secure)
		WRITE_ONCE(thread->attachment.needs_ptrace, true);
	rawpmu_thread_take_ids(thread, current);
	rawpmu_call_features(thread->ctx, exec, thread, old_tid, bprm);
}

void rawpmu_probe_exec(void *data, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *bprm)
{
	struct rawpmu_thread *thread;
	unsigned long flags;

	/* Whoever ends a thread from elsewhere unlinks or evicts it, and then sends an IPI. */
	local_irq_save(flags);
	rawpmu_for_each_thread(thread, current) {
		if (!READ_ONCE(thread->evicted))
			rawpmu_call_features(thread->ctx, prepare_exec, thread);
	}
	local_irq_restore(flags);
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

/* Threads may be waiting for this process to read their records. */
static void wake_threads_followed_by(struct task_struct *process)
{
	struct rawpmu_context *ctx;
	struct rawpmu_thread *thread;
	unsigned long flags;

	raw_spin_lock_irqsave(&rawpmu_thread_lock, flags);
	list_for_each_entry(ctx, &rawpmu_following_contexts, following_node) {
		if (!same_thread_group(ctx->opener, process))
			continue;
		list_for_each_entry(thread, &ctx->threads, node)
			rcuwait_wake_up(&thread->wait);
	}
	raw_spin_unlock_irqrestore(&rawpmu_thread_lock, flags);
}

RAWPMU_EXIT_PROBE(rawpmu_probe_exit)
{
	visit_current(exited, NULL);
	if (!atomic_read(&task->signal->live))
		wake_threads_followed_by(task);
}
