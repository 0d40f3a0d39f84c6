// SPDX-License-Identifier: GPL-2.0
/* Taking hold of threads, and letting them go. */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "account.h"
#include "attach.h"
#include "count.h"
#include "probes.h"
#include "sched.h"
#include "thread.h"
#include "trace.h"

#define ATTACH_FLAGS	(RAWPMU_ATTACH_PROCESS | RAWPMU_ATTACH_ON_EXEC | RAWPMU_ATTACH_NO_FOLLOW)
#define EVERY_ATTACH	0
/* Two or three are usual. The bound is for a process that outruns us. */
#define MAX_PASSES	64
#define BIRTH_TIMEOUT	(10 * HZ)

struct attach {
	struct rawpmu_call *call;
	struct task_struct *target;
	u32 id;
	u32 flags;
	bool privileged;
	bool foreign;
	bool found_any;
};

/* A task that is still to attach, with a reference, and the state for it. */
struct candidate {
	struct task_struct *task;
	struct rawpmu_thread *thread;
	bool linked;
};

struct task_struct *rawpmu_get_task(struct rawpmu_call *call, pid_t tid)
{
	struct task_struct *task;

	if (!tid)
		return get_task_struct(current);

	rcu_read_lock();
	task = get_pid_task(find_vpid(tid), PIDTYPE_PID);
	rcu_read_unlock();
	if (!task)
		rawpmu_explain(call, "no process or thread has the id %d", tid);
	return task;
}

static void end_threads(struct list_head *unlinked, enum rawpmu_end_reason reason)
{
	struct rawpmu_thread *thread, *next;

	rawpmu_sched_sync();
	list_for_each_entry_safe(thread, next, unlinked, node) {
		rawpmu_thread_end(thread, reason, 0);
		cond_resched();
	}
}

static void detach(struct rawpmu_context *ctx, u32 attach_id)
{
	struct rawpmu_thread *thread, *next;
	LIST_HEAD(unlinked);

	lockdep_assert_held(&rawpmu_control_lock);

	/* In one go, or a thread could fork a child behind our back. */
	raw_spin_lock_irq(&rawpmu_thread_lock);
	list_for_each_entry_safe(thread, next, &ctx->threads, node) {
		if (attach_id != EVERY_ATTACH && thread->attach_id != attach_id)
			continue;
		rawpmu_thread_unlink(thread);
		list_add_tail(&thread->node, &unlinked);
	}
	raw_spin_unlock_irq(&rawpmu_thread_lock);
	if (!list_empty(&unlinked))
		end_threads(&unlinked, RAWPMU_END_DETACHED);
}

void rawpmu_detach_all(struct rawpmu_context *ctx)
{
	detach(ctx, EVERY_ATTACH);
}

int rawpmu_detach(struct rawpmu_call *call, struct rawpmu_detach *request)
{
	if (request->reserved)
		return -EINVAL;

	mutex_lock(&rawpmu_control_lock);
	if (call->ctx->hooked)
		rawpmu_detach_all(call->ctx);
	mutex_unlock(&rawpmu_control_lock);
	return 0;
}

/* PF_EXITING is set before the exit probe takes rawpmu_thread_lock. */
static bool runs_user_code(const struct task_struct *task)
{
	return !(READ_ONCE(task->flags) & (PF_EXITING | PF_KTHREAD | PF_IO_WORKER));
}

/* The tracer of @task that ours would displace, NULL, or -EBUSY. Under RCU. */
static struct rawpmu_thread *find_rival(struct attach *attach, struct task_struct *task)
{
	struct rawpmu_context *ctx = attach->call->ctx;
	struct rawpmu_thread *rival = ctx->trace ? rawpmu_thread_find_traced(task) : NULL;

	if (!rival || rival->ctx == ctx)
		return NULL;
	if (attach->privileged && !rival->privileged)
		return rival;
	return ERR_PTR(rawpmu_refuse(attach->call, -EBUSY,
				     "thread %d is already traced: 'rawpmu status' lists the tracers",
				     task_pid_vnr(task)));
}

/* Leaves out a task that has exited or inherited meanwhile. */
static int link_thread(struct attach *attach, struct candidate *candidate,
		       struct list_head *displaced)
{
	struct task_struct *task = candidate->task;
	struct rawpmu_thread *rival;
	int err;

	lockdep_assert_held(&rawpmu_thread_lock);

	if (!runs_user_code(task) || rawpmu_thread_find(task, attach->call->ctx))
		return 0;
	err = rawpmu_count_check_rivals(attach->call, task);
	if (err)
		return err;
	rival = find_rival(attach, task);
	if (IS_ERR(rival))
		return PTR_ERR(rival);
	if (rival) {
		rawpmu_count_lose(rival);
		rawpmu_thread_unlink(rival);
		list_add_tail(&rival->node, displaced);
	}
	rawpmu_thread_link(candidate->thread, task);
	candidate->linked = true;
	attach->found_any = true;
	return 0;
}

/* The mutex keeps the context of a displaced thread open for its last record. */
static int link_threads(struct attach *attach, struct candidate *candidates, int count)
{
	LIST_HEAD(displaced);
	int i, err;

	err = mutex_lock_killable(&rawpmu_control_lock);
	if (err)
		return err;
	for (i = 0; i < count && !err; i++) {
		raw_spin_lock_irq(&rawpmu_thread_lock);
		err = link_thread(attach, &candidates[i], &displaced);
		raw_spin_unlock_irq(&rawpmu_thread_lock);
		cond_resched();
	}
	/* Also has each CPU load the threads that it is running. */
	end_threads(&displaced, RAWPMU_END_DISPLACED);
	mutex_unlock(&rawpmu_control_lock);
	return err;
}

/*
 * Its creator's fork probe comes first, so that nobody can snatch a child. Until
 * the child is woken, clone() can sleep in a page fault that user space handles.
 */
static int wait_for_birth(struct attach *attach, struct task_struct *task)
{
	unsigned long deadline = jiffies + BIRTH_TIMEOUT;

	while (!fatal_signal_pending(current)) {
		if (!(READ_ONCE(task->__state) & TASK_NEW))
			return 0;
		if (time_after(jiffies, deadline))
			return rawpmu_refuse(attach->call, -EAGAIN,
					     "thread %d is still being created: its creator is stuck in clone()",
					     task_pid_vnr(task));
		schedule_timeout_killable(1);
	}
	return -EINTR;
}

static int prepare_thread(struct attach *attach, struct candidate *candidate)
{
	int err = wait_for_birth(attach, candidate->task);
	struct rawpmu_thread *thread;

	if (err)
		return err;
	thread = rawpmu_thread_alloc(attach->call->ctx);
	if (!thread)
		return -ENOMEM;
	candidate->thread = thread;

	thread->attach_id = attach->id;
	thread->joined_late = true;
	thread->privileged = attach->privileged;
	thread->foreign = attach->foreign;
	thread->dormant = attach->flags & RAWPMU_ATTACH_ON_EXEC;
	thread->follow = !(attach->flags & RAWPMU_ATTACH_NO_FOLLOW);
	rawpmu_count_grant(thread, !attach->foreign);
	if (!thread->follow)
		return 0;
	thread->spare = rawpmu_thread_alloc(thread->ctx);
	return thread->spare ? 0 : -ENOMEM;
}

/* Attaching a thread again changes nothing, so it must not seem to add anything. */
static int check_attached(struct attach *attach, const struct rawpmu_thread *thread)
{
	if ((thread->follow || attach->flags & RAWPMU_ATTACH_NO_FOLLOW) &&
	    (!READ_ONCE(thread->dormant) || attach->flags & RAWPMU_ATTACH_ON_EXEC)) {
		attach->found_any = true;
		return 0;
	}
	return rawpmu_refuse(attach->call, -EINVAL,
			     "thread %u is already attached, with other flags", thread->tid);
}

/* Takes references to at most @room of the threads that are still to attach. */
static int find_missing(struct attach *attach, struct candidate *missing, int room, int *count)
{
	struct rawpmu_thread *thread;
	struct task_struct *task;
	int err = 0;

	rcu_read_lock();
	for_each_thread(attach->target, task) {
		if (task != attach->target && !(attach->flags & RAWPMU_ATTACH_PROCESS))
			continue;
		if (!runs_user_code(task))
			continue;
		thread = rawpmu_thread_find(task, attach->call->ctx);
		err = thread ? check_attached(attach, thread) :
			       PTR_ERR_OR_ZERO(find_rival(attach, task));
		if (err)
			break;
		if (!thread && *count < room)
			missing[(*count)++].task = get_task_struct(task);
	}
	rcu_read_unlock();
	return err;
}

static int attach_candidates(struct attach *attach, struct candidate *candidates, int count)
{
	struct rawpmu_account *account = attach->call->ctx->account;
	int i, err = 0;

	if (!rawpmu_account_charge(account, count))
		return rawpmu_refuse(attach->call, -EUSERS,
				     "a user may follow %u threads, ended ones with unread records included: read those, or follow fewer",
				     RAWPMU_MAX_USER_THREADS);

	for (i = 0; i < count && !err; i++)
		err = prepare_thread(attach, &candidates[i]);
	err = err ?: link_threads(attach, candidates, count);

	for (i = 0; i < count; i++) {
		if (candidates[i].linked)
			continue;
		rawpmu_account_refund(account, 1);
		if (candidates[i].thread)
			rawpmu_thread_put(candidates[i].thread);
	}
	return err;
}

/* Returns how many threads were missing, or an error. */
static int attach_missing(struct attach *attach)
{
	int room = attach->flags & RAWPMU_ATTACH_PROCESS ? get_nr_threads(attach->target) + 1 : 1;
	struct candidate *missing;
	int i, count = 0, err;

	/* One too many is enough for the refusal. */
	if (attach->call->ctx->account)
		room = min(room, RAWPMU_MAX_USER_THREADS + 1);
	missing = kvcalloc(room, sizeof(*missing), GFP_KERNEL_ACCOUNT);
	if (!missing)
		return -ENOMEM;

	err = find_missing(attach, missing, room, &count);
	if (!err && count)
		err = attach_candidates(attach, missing, count);
	for (i = 0; i < count; i++)
		put_task_struct(missing[i].task);
	kvfree(missing);
	return err ?: count;
}

static int attach_threads(struct attach *attach)
{
	struct rawpmu_context *ctx = attach->call->ctx;
	int passes = MAX_PASSES, ret;

	lockdep_assert_held(&ctx->attach_lock);
	attach->id = ++ctx->last_attach_id ?: ++ctx->last_attach_id;

	/*
	 * A new thread is on its process's list before its creator's fork probe
	 * runs. So it inherits, or a later pass finds it.
	 */
	do {
		ret = attach_missing(attach);
	} while (ret > 0 && --passes);
	if (ret > 0)
		ret = rawpmu_refuse(attach->call, -EAGAIN,
				    "the process makes threads faster than they can be attached: stop it first");

	if (ret) {
		mutex_lock(&rawpmu_control_lock);
		detach(ctx, attach->id);
		mutex_unlock(&rawpmu_control_lock);
	} else if (!attach->found_any) {
		ret = rawpmu_refuse(attach->call, -ESRCH,
				    "thread %d has exited or belongs to the kernel",
				    task_pid_vnr(attach->target));
	}
	return ret;
}

/* Makes the context's set-up final, so that the rest can read it with no lock. */
static int hook(struct rawpmu_call *call)
{
	struct rawpmu_context *ctx = call->ctx;
	int err;

	lockdep_assert_held(&rawpmu_control_lock);

	if (!ctx->trace && !rawpmu_counts_threads(ctx->count))
		return rawpmu_refuse(call, -EINVAL, "say what to record or count before attaching");
	err = rawpmu_count_permitted(call, ctx->count);
	if (!err && ctx->trace)
		err = rawpmu_trace_permitted(call, ctx->trace);
	if (err || ctx->hooked)
		return err;

	err = rawpmu_probes_get(ctx->trace);
	if (err)
		return err;
	if (ctx->trace)
		rawpmu_queue_widen(&ctx->trace->queue, rawpmu_count_record_size(ctx->count));
	ctx->hooked = true;
	return 0;
}

static int attach_with_maps(struct attach *attach)
{
	struct rawpmu_context *ctx = attach->call->ctx;
	bool maps = rawpmu_trace_has_maps(ctx->trace) && !(attach->flags & RAWPMU_ATTACH_ON_EXEC);
	int none = 0, err;
	u32 told = 0;

	/* Before any record that needs them, but not if the attach will be refused. */
	if (maps) {
		err = find_missing(attach, NULL, 0, &none);
		if (err)
			return err;
		rawpmu_maps_tell_all(ctx, attach->target, &told);
	}

	err = mutex_lock_killable(&ctx->attach_lock);
	if (err)
		return err;
	err = attach_threads(attach);
	mutex_unlock(&ctx->attach_lock);

	/* They may have changed before the threads could say so themselves. */
	if (maps && !err)
		rawpmu_maps_tell_all(ctx, attach->target, &told);
	return err;
}

static int hook_and_attach(struct attach *attach)
{
	int err = mutex_lock_killable(&rawpmu_control_lock);

	if (err)
		return err;
	err = hook(attach->call);
	mutex_unlock(&rawpmu_control_lock);
	return err ?: attach_with_maps(attach);
}

int rawpmu_attach(struct rawpmu_call *call, struct rawpmu_attach *request)
{
	struct attach attach = { .call = call, .flags = request->flags };
	int err = 0;

	if (request->flags & ~ATTACH_FLAGS || request->reserved)
		return rawpmu_refuse(call, -EINVAL, "unknown attach flags");
	if (request->flags & RAWPMU_ATTACH_PROCESS && request->flags & RAWPMU_ATTACH_NO_FOLLOW)
		return rawpmu_refuse(call, -EINVAL,
				     "a whole process cannot be attached without following its threads");

	attach.target = rawpmu_get_task(call, request->tid);
	if (!attach.target)
		return -ESRCH;

	/*
	 * No lock against exec is needed. Another process takes the capability that
	 * also follows any exec, and our own cannot exec until this call is over.
	 */
	attach.foreign = !same_thread_group(attach.target, current);
	if (attach.foreign)
		err = rawpmu_require(call, CAP_SYS_PTRACE, "attaching to another process");
	if (!err) {
		/* The first test keeps ordinary users out of the audit log. */
		attach.privileged = ns_capable_noaudit(&init_user_ns, CAP_SYS_PTRACE) &&
				    rawpmu_capable(call, CAP_SYS_PTRACE);
		err = hook_and_attach(&attach);
	}
	put_task_struct(attach.target);
	return err;
}
