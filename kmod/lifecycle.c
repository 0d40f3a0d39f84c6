// SPDX-License-Identifier: GPL-2.0
/* Following threads through fork, exec and exit. */
#include <linux/sched/task_stack.h>

#include "compat/dumpable.h"
#include "account.h"
#include "count.h"
#include "probes.h"
#include "record.h"
#include "sched.h"
#include "thread.h"
#include "trace.h"
#include "work.h"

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
		rawpmu_count_grant(child, creator->counts->rdpmc && same_thread_group(task, current));
	rawpmu_history_inherit(&child->history, &creator->history);
	rawpmu_thread_link(child, task);
	rawpmu_work_queue(child, task);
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

	if (thread->spare && rawpmu_account_charge(thread->ctx->account, 1)) {
		inherit(thread, child);
	} else {
		record.fork.flags |= RAWPMU_FORK_UNTRACED;
		if (thread->follow)
			rawpmu_count_lose(thread);
	}
	rawpmu_record_emit(thread, &record);
	if (thread->follow)
		rawpmu_work_queue(thread, current);
}

void rawpmu_probe_fork(void *data, struct task_struct *creator, struct task_struct *child)
{
	visit_current(forked, child);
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
		rawpmu_count_lose(thread);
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
