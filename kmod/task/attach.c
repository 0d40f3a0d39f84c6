// SPDX-License-Identifier: GPL-2.0
/* Attaching a thread, or all threads of a process while it creates more. */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "attach.h"
#include "compat/user_worker.h"
#include "core/account.h"
#include "detach.h"
#include "probes.h"
#include "scope.h"

#define ATTACH_FLAGS	(RAWPMU_ATTACH_PROCESS | RAWPMU_ATTACH_ON_EXEC | RAWPMU_ATTACH_NO_FOLLOW)
/* Two or three are usual. The bound is for a process that outruns us. */
#define MAX_PASSES	64
#define BIRTH_TIMEOUT	(10 * HZ)

/**
 * struct attach - one request to attach
 * @req: that request
 * @target: the task that it names
 * @flags: RAWPMU_ATTACH_*
 * @attachment: what each new thread gets
 * @with_workers: the user workers of the process are attached too
 * @found_any: some thread is attached, by this request or an earlier one
 * @candidates: the tasks of the pass under way
 * @nr_candidates: how many
 */
struct attach {
	struct rawpmu_request *req;
	struct task_struct *target;
	u32 flags;
	struct rawpmu_attachment attachment;
	bool with_workers;
	bool found_any;
	struct candidate *candidates;
	int nr_candidates;
};

/* A task that is still to attach, with a reference, and the state for it. */
struct candidate {
	struct task_struct *task;
	struct rawpmu_thread *thread;
	bool linked;
};

/* One that has yet to run, or that the kernel has made to exec a program, joins by itself. */
static bool is_wanted_by_scope(const struct rawpmu_scope *scope, struct task_struct *task)
{
	return READ_ONCE(scope->state) != RAWPMU_SCOPE_CLOSED && READ_ONCE(task->mm) &&
	       !(READ_ONCE(task->__state) & TASK_NEW) && rawpmu_scope_contains(scope, task);
}

/* PF_EXITING is set before the exit probe takes rawpmu_thread_lock. */
static bool is_wanted(const struct attach *attach, struct task_struct *task)
{
	const struct rawpmu_scope *scope = attach->req->ctx->scope;

	if (READ_ONCE(task->flags) & (PF_EXITING | PF_KTHREAD))
		return false;
	if (scope && !is_wanted_by_scope(scope, task))
		return false;
	if (rawpmu_is_user_worker(task))
		return attach->with_workers;
	return task == attach->target || attach->flags & RAWPMU_ATTACH_PROCESS;
}

static struct rawpmu_thread *find_conflict(struct attach *attach, struct task_struct *task)
{
	return rawpmu_thread_find_conflict(attach->req, task, attach->attachment.privileged);
}

/* Skips a task that has exited, or that was attached meanwhile as the child of another. */
static int link_thread(struct attach *attach, struct candidate *candidate,
		       struct list_head *displaced)
{
	struct task_struct *task = candidate->task;
	struct rawpmu_thread *other;

	lockdep_assert_held(&rawpmu_thread_lock);

	if (!is_wanted(attach, task) || rawpmu_thread_find(task, attach->req->ctx))
		return 0;
	other = find_conflict(attach, task);
	if (IS_ERR(other))
		return PTR_ERR(other);
	if (other) {
		rawpmu_count_untraced(other->ctx, RAWPMU_UNTRACED_DISPLACED);
		rawpmu_thread_unlink(other);
		list_add_tail(&other->node, displaced);
	}
	rawpmu_thread_link(candidate->thread, task);
	candidate->linked = true;
	attach->found_any = true;
	return 0;
}

/* In the control worker, so that a displaced thread's context stays open for its last record. */
static int link_threads(struct rawpmu_request *req, void *arg)
{
	struct attach *attach = arg;
	LIST_HEAD(displaced);
	int i, err = 0;

	for (i = 0; i < attach->nr_candidates && !err; i++) {
		raw_spin_lock_irq(&rawpmu_thread_lock);
		err = link_thread(attach, &attach->candidates[i], &displaced);
		raw_spin_unlock_irq(&rawpmu_thread_lock);
		cond_resched();
	}
	/* Also has each CPU load the threads that it is running. */
	rawpmu_end_threads(&displaced, RAWPMU_END_DISPLACED);
	return err;
}

/*
 * Lets its creator's fork probe come first, so that the creator's tracer gets the child.
 * That can take long: clone() can sleep in a page fault that user space handles.
 */
static int wait_for_birth(struct attach *attach, struct task_struct *task)
{
	unsigned long deadline = jiffies + BIRTH_TIMEOUT;

	while (!fatal_signal_pending(current)) {
		if (!(READ_ONCE(task->__state) & TASK_NEW))
			return 0;
		if (time_after(jiffies, deadline))
			return rawpmu_refuse(attach->req, -EAGAIN,
					     "thread %d is still being created: its creator is stuck in clone()",
					     task_pid_vnr(task));
		schedule_timeout_killable(1);
	}
	return -EINTR;
}

static int prepare_thread(struct attach *attach, struct candidate *candidate)
{
	int err = wait_for_birth(attach, candidate->task);

	if (err)
		return err;
	candidate->thread = rawpmu_thread_prepare(attach->req->ctx, candidate->task,
						  &attach->attachment);
	return candidate->thread ? 0 : -ENOMEM;
}

/* Attaching a thread again changes nothing, so it must not seem to add anything. */
static int check_attached(struct attach *attach, const struct rawpmu_thread *thread)
{
	if ((thread->attachment.follow || !attach->attachment.follow) &&
	    (!READ_ONCE(thread->attachment.awaits_exec) || attach->attachment.awaits_exec)) {
		attach->found_any = true;
		return 0;
	}
	return rawpmu_refuse(attach->req, -EINVAL,
			     "thread %u is already attached, with other flags", thread->tid);
}

/*
 * Returns how many threads are still to attach, or why they cannot be. The first
 * @room of them become candidates, even if it then fails.
 */
static int find_missing(struct attach *attach, int room)
{
	struct rawpmu_scope *scope = attach->req->ctx->scope;
	struct rawpmu_thread *thread;
	struct task_struct *task;
	int missing = 0, err = 0;

	rcu_read_lock();
	for_each_thread(attach->target, task) {
		if (!is_wanted(attach, task))
			continue;
		thread = rawpmu_thread_find(task, attach->req->ctx);
		if (thread)
			err = check_attached(attach, thread);
		else
			err = PTR_ERR_OR_ZERO(find_conflict(attach, task));
		if (err && scope) {
			rawpmu_scope_miss(scope, task, RAWPMU_UNTRACED_BUSY);
			err = 0;
			continue;
		}
		if (err)
			break;
		if (!thread && missing++ < room)
			attach->candidates[attach->nr_candidates++].task = get_task_struct(task);
	}
	rcu_read_unlock();
	return err ?: missing;
}

static int attach_candidates(struct attach *attach)
{
	struct candidate *candidates = attach->candidates;
	struct rawpmu_account *account = attach->req->ctx->account;
	int i, count = attach->nr_candidates, err = 0;

	if (!rawpmu_account_charge(account, count))
		return rawpmu_refuse(attach->req, -EUSERS,
				     "a user may follow %u threads, ended ones with unread records included: read those, or follow fewer",
				     RAWPMU_MAX_USER_THREADS);

	for (i = 0; i < count && !err; i++)
		err = prepare_thread(attach, &candidates[i]);
	err = err ?: rawpmu_control(attach->req, link_threads, attach);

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
	/* Counted first, so that the last pass, after threads were linked, cannot fail. */
	int i, ret, room = find_missing(attach, 0);

	if (room <= 0)
		return room;
	/* One too many is enough for the refusal. */
	if (attach->req->ctx->account)
		room = min(room, RAWPMU_MAX_USER_THREADS + 1);
	attach->nr_candidates = 0;
	attach->candidates = kvcalloc(room, sizeof(*attach->candidates), GFP_KERNEL_ACCOUNT);
	if (!attach->candidates)
		return -ENOMEM;

	ret = find_missing(attach, room);
	if (ret > 0)
		ret = attach_candidates(attach) ?: ret;
	for (i = 0; i < attach->nr_candidates; i++)
		put_task_struct(attach->candidates[i].task);
	kvfree(attach->candidates);
	return ret;
}

/*
 * Nothing shows which thread of a process a user worker works for, so a single thread
 * gets them only if it is alone. Returns whether some that may be its own are left out.
 */
static bool choose_workers(struct attach *attach)
{
	struct rawpmu_context *ctx = attach->req->ctx;
	bool alone = true, unfollowed = false;
	struct task_struct *task;

	if (!rawpmu_follows_workers(ctx) ||
	    attach->flags & (RAWPMU_ATTACH_ON_EXEC | RAWPMU_ATTACH_NO_FOLLOW))
		return false;
	attach->with_workers = attach->flags & RAWPMU_ATTACH_PROCESS;
	if (attach->with_workers)
		return false;

	rcu_read_lock();
	for_each_thread(attach->target, task) {
		if (rawpmu_is_user_worker(task))
			unfollowed |= !rawpmu_thread_find(task, ctx);
		else if (task != attach->target)
			alone = false;
	}
	rcu_read_unlock();
	attach->with_workers = alone;
	return unfollowed && !alone;
}

static int attach_threads(struct attach *attach)
{
	struct rawpmu_context *ctx = attach->req->ctx;
	bool misses_workers = choose_workers(attach);
	int passes = MAX_PASSES, ret;

	lockdep_assert_held(&ctx->attach_lock);

	/*
	 * A new thread is on its process's list before its creator's fork probe
	 * runs. So it inherits, or a later pass finds it.
	 */
	do {
		ret = attach_missing(attach);
	} while (ret > 0 && --passes);
	if (ret > 0)
		ret = rawpmu_refuse(attach->req, -EAGAIN,
				    "the process makes threads faster than they can be attached: stop it first");

	/* A scope keeps what it has got. */
	if (ctx->scope)
		return 0;
	if (ret)
		rawpmu_undo_attach(attach->req);
	else if (!attach->found_any)
		ret = rawpmu_refuse(attach->req, -ESRCH,
				    "thread %d has exited or belongs to the kernel",
				    task_pid_vnr(attach->target));
	else if (misses_workers)
		WRITE_ONCE(ctx->incomplete, true);
	return ret;
}

static int check_features(struct rawpmu_request *req)
{
	const struct rawpmu_context *ctx = req->ctx;
	bool any = false;
	unsigned int id;
	int err = 0;

	rawpmu_for_each_feature(id, ctx) {
		any = true;
		err = err ?: ctx->features[id]->permitted(req);
	}
	if (!any)
		return rawpmu_refuse(req, -EINVAL, "say what to record or count before attaching");
	return err;
}

/* This fixes the context's set-up, so that the rest of an attach can read it with no lock. */
static int start_following(struct rawpmu_request *req, void *unused)
{
	return check_features(req) ?: rawpmu_start_following(req->ctx);
}

static int stop_following(struct rawpmu_request *req, void *unused)
{
	rawpmu_stop_following(req->ctx);
	return 0;
}

static int attach_between_hooks(struct attach *attach)
{
	struct rawpmu_context *ctx = attach->req->ctx;
	int ret;

	if (attach->flags & RAWPMU_ATTACH_ON_EXEC)
		return attach_threads(attach);

	/* The hooks can make records, which an attach that is sure to be refused must not. */
	ret = find_missing(attach, 0);
	if (ret < 0)
		return ret;
	rawpmu_call_features(ctx, begin_attach, ctx, attach->target);
	ret = attach_threads(attach);
	rawpmu_call_features(ctx, end_attach, ctx, attach->target, !ret);
	return ret;
}

static struct attach whole_process(struct rawpmu_request *req, struct task_struct *task,
				   const struct rawpmu_attachment *attachment)
{
	return (struct attach){
		.req = req,
		.target = task,
		.flags = RAWPMU_ATTACH_PROCESS,
		.attachment = *attachment,
	};
}

int rawpmu_attach_root(struct rawpmu_request *req, struct task_struct *task,
		       const struct rawpmu_attachment *attachment)
{
	struct attach attach = whole_process(req, task, attachment);

	return attach_between_hooks(&attach);
}

int rawpmu_attach_process(struct rawpmu_request *req, struct task_struct *task,
			  const struct rawpmu_attachment *attachment)
{
	struct attach attach = whole_process(req, task, attachment);
	int ret = find_missing(&attach, 0);

	if (ret <= 0)
		return ret;
	ret = attach_between_hooks(&attach);
	/* It may have exited meanwhile. */
	return ret && ret != -ESRCH ? ret : 1;
}

int rawpmu_run_attach(struct rawpmu_request *req,
		      int (*attach)(struct rawpmu_request *req, void *arg), void *arg)
{
	struct rawpmu_context *ctx = req->ctx;
	int err = mutex_lock_killable(&ctx->attach_lock);

	if (err)
		return err;
	if (ctx->scope)
		err = rawpmu_refuse(req, -EINVAL, "a context with a scope takes no other attach");
	else if (ctx->following)
		err = check_features(req);
	else
		err = rawpmu_control(req, start_following, NULL);
	ctx->last_attach_id = ctx->last_attach_id + 1 ?: 1;
	err = err ?: attach(req, arg);
	/* If no thread was ever linked, the set-up may change again. */
	if (err && ctx->following && !ctx->had_threads)
		rawpmu_control(req, stop_following, NULL);
	mutex_unlock(&ctx->attach_lock);
	return err;
}

static int attach_target(struct rawpmu_request *req, void *arg)
{
	struct attach *attach = arg;

	attach->attachment.id = req->ctx->last_attach_id;
	return attach_between_hooks(attach);
}

int rawpmu_attach(struct rawpmu_request *req, struct rawpmu_attach *args)
{
	struct attach attach = {
		.req = req,
		.flags = args->flags,
		.attachment.follow = !(args->flags & RAWPMU_ATTACH_NO_FOLLOW),
		.attachment.awaits_exec = args->flags & RAWPMU_ATTACH_ON_EXEC,
	};
	int err = 0;

	if (args->flags & ~ATTACH_FLAGS || args->reserved)
		return rawpmu_refuse(req, -EINVAL, "unknown attach flags");
	if (args->flags & RAWPMU_ATTACH_PROCESS && args->flags & RAWPMU_ATTACH_NO_FOLLOW)
		return rawpmu_refuse(req, -EINVAL,
				     "a whole process cannot be attached without following its threads");

	attach.target = rawpmu_get_task(req, args->tid);
	if (!attach.target)
		return -ESRCH;

	/*
	 * No lock against exec is needed. Another process needs CAP_SYS_PTRACE, which also
	 * permits following any exec, and our own cannot exec until this request is over.
	 */
	attach.attachment.needs_ptrace = !same_thread_group(attach.target, current);
	if (attach.attachment.needs_ptrace)
		err = rawpmu_require(req, CAP_SYS_PTRACE, "attaching to another process");
	if (!err) {
		/* The first test keeps ordinary users out of the audit log. */
		attach.attachment.privileged = ns_capable_noaudit(&init_user_ns, CAP_SYS_PTRACE) &&
					       rawpmu_capable(req, CAP_SYS_PTRACE);
		err = rawpmu_run_attach(req, attach_target, &attach);
	}
	put_task_struct(attach.target);
	return err;
}
