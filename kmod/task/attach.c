// SPDX-License-Identifier: GPL-2.0
/* Taking hold of threads, and letting them go. */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "attach.h"
#include "compat/user_worker.h"
#include "core/account.h"
#include "count/count.h"
#include "probes.h"
#include "sched.h"
#include "thread.h"
#include "trace/trace.h"

#define ATTACH_FLAGS	(RAWPMU_ATTACH_PROCESS | RAWPMU_ATTACH_ON_EXEC | RAWPMU_ATTACH_NO_FOLLOW)
#define EVERY_ATTACH	0
/* Two or three are usual. The bound is for a process that outruns us. */
#define MAX_PASSES	64
#define BIRTH_TIMEOUT	(10 * HZ)

struct attach {
	struct rawpmu_call *call;
	struct task_struct *target;
	struct rawpmu_space *space;	/* the target's, if there are MAP records */
	u32 id;
	u32 flags;
	bool privileged;
	bool foreign;
	bool with_workers;	/* the user workers of the process are attached too */
	bool found_any;
	struct candidate *candidates;	/* of the pass under way */
	int nr_candidates;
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

static int detach_request(struct rawpmu_call *call, void *attach_id)
{
	detach(call->ctx, *(u32 *)attach_id);
	return 0;
}

int rawpmu_detach(struct rawpmu_call *call, struct rawpmu_detach *request)
{
	if (request->reserved)
		return -EINVAL;
	return rawpmu_control(call, detach_request, &(u32){ EVERY_ATTACH });
}

int rawpmu_get_untraced(struct rawpmu_call *call, struct rawpmu_untraced *request)
{
	const atomic64_t *untraced = call->ctx->untraced;

	if (request->reserved)
		return -EINVAL;
	request->at_limit = atomic64_read(&untraced[RAWPMU_UNTRACED_AT_LIMIT]);
	request->no_memory = atomic64_read(&untraced[RAWPMU_UNTRACED_NO_MEMORY]);
	request->secure_exec = atomic64_read(&untraced[RAWPMU_UNTRACED_SECURE_EXEC]);
	request->displaced = atomic64_read(&untraced[RAWPMU_UNTRACED_DISPLACED]);
	return 0;
}

/* PF_EXITING is set before the exit probe takes rawpmu_thread_lock. */
static bool is_wanted(const struct attach *attach, const struct task_struct *task)
{
	if (READ_ONCE(task->flags) & (PF_EXITING | PF_KTHREAD))
		return false;
	if (rawpmu_is_user_worker(task))
		return attach->with_workers;
	return task == attach->target || attach->flags & RAWPMU_ATTACH_PROCESS;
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
				     rawpmu_visible_tid(task)));
}

/* Leaves out a task that has exited or inherited meanwhile. */
static int link_thread(struct attach *attach, struct candidate *candidate,
		       struct list_head *displaced)
{
	struct task_struct *task = candidate->task;
	struct rawpmu_thread *rival;
	int err;

	lockdep_assert_held(&rawpmu_thread_lock);

	if (!is_wanted(attach, task) || rawpmu_thread_find(task, attach->call->ctx))
		return 0;
	err = rawpmu_count_check_rivals(attach->call, task);
	if (err)
		return err;
	rival = find_rival(attach, task);
	if (IS_ERR(rival))
		return PTR_ERR(rival);
	if (rival) {
		rawpmu_thread_lose(rival, RAWPMU_UNTRACED_DISPLACED);
		rawpmu_thread_unlink(rival);
		list_add_tail(&rival->node, displaced);
	}
	rawpmu_thread_link(candidate->thread, task);
	candidate->linked = true;
	attach->found_any = true;
	return 0;
}

/* In the control worker, so that a displaced thread's context stays open for its last record. */
static int link_threads(struct rawpmu_call *call, void *arg)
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
	end_threads(&displaced, RAWPMU_END_DISPLACED);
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
	thread = rawpmu_thread_alloc(attach->call->ctx, GFP_KERNEL);
	if (!thread)
		return -ENOMEM;
	candidate->thread = thread;

	thread->attach_id = attach->id;
	thread->joined_late = true;
	rawpmu_maps_join(&thread->remap, attach->space);
	thread->privileged = attach->privileged;
	thread->foreign = attach->foreign;
	thread->dormant = attach->flags & RAWPMU_ATTACH_ON_EXEC;
	thread->follow = !(attach->flags & RAWPMU_ATTACH_NO_FOLLOW);
	rawpmu_count_grant(thread, !attach->foreign && !rawpmu_is_user_worker(candidate->task));
	if (!thread->follow)
		return 0;
	thread->spare = rawpmu_thread_alloc(thread->ctx, GFP_KERNEL);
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

/*
 * Returns how many threads are still to attach, or why they cannot be. The first
 * @room of them become candidates, even then.
 */
static int find_missing(struct attach *attach, int room)
{
	struct rawpmu_thread *thread;
	struct task_struct *task;
	int missing = 0, err = 0;

	rcu_read_lock();
	for_each_thread(attach->target, task) {
		if (!is_wanted(attach, task))
			continue;
		thread = rawpmu_thread_find(task, attach->call->ctx);
		if (thread)
			err = check_attached(attach, thread);
		else
			err = rawpmu_count_check_rivals(attach->call, task) ?:
			      PTR_ERR_OR_ZERO(find_rival(attach, task));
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
	struct rawpmu_account *account = attach->call->ctx->account;
	int i, count = attach->nr_candidates, err = 0;

	if (!rawpmu_account_charge(account, count))
		return rawpmu_refuse(attach->call, -EUSERS,
				     "a user may follow %u threads, ended ones with unread records included: read those, or follow fewer",
				     RAWPMU_MAX_USER_THREADS);

	for (i = 0; i < count && !err; i++)
		err = prepare_thread(attach, &candidates[i]);
	err = err ?: rawpmu_control(attach->call, link_threads, attach);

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
	if (attach->call->ctx->account)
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
 * Only counting needs user workers. Nothing shows which thread of a process they
 * work for, so one thread gets them only if it is alone. Returns whether some
 * that may be the target's are left out.
 */
static bool choose_workers(struct attach *attach)
{
	struct rawpmu_context *ctx = attach->call->ctx;
	bool alone = true, unfollowed = false;
	struct task_struct *task;

	if (!rawpmu_counts_threads(ctx->count) ||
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
	struct rawpmu_context *ctx = attach->call->ctx;
	bool misses_workers = choose_workers(attach);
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

	if (ret)
		rawpmu_control(attach->call, detach_request, &attach->id);
	else if (!attach->found_any)
		ret = rawpmu_refuse(attach->call, -ESRCH,
				    "thread %d has exited or belongs to the kernel",
				    task_pid_vnr(attach->target));
	else if (misses_workers)
		rawpmu_count_lose(ctx->count);
	return ret;
}

static int check_setup(struct rawpmu_call *call)
{
	struct rawpmu_context *ctx = call->ctx;

	if (!ctx->trace && !rawpmu_counts_threads(ctx->count))
		return rawpmu_refuse(call, -EINVAL, "say what to record or count before attaching");
	return rawpmu_count_permitted(call, ctx->count) ?:
	       (ctx->trace ? rawpmu_trace_permitted(call, ctx->trace) : 0);
}

/* Fixes the context's set-up, so that the rest can read it with no lock. */
static int hook(struct rawpmu_call *call, void *unused)
{
	struct rawpmu_context *ctx = call->ctx;
	int err;

	err = check_setup(call) ?: rawpmu_probes_get(ctx->trace);
	if (err)
		return err;
	if (ctx->trace)
		rawpmu_queue_widen(&ctx->trace->queue, rawpmu_count_record_size(ctx->count));
	ctx->hooked = true;
	return 0;
}

/* Only if no thread was ever linked. Then the set-up may change again. */
static int unhook(struct rawpmu_call *call, void *unused)
{
	struct rawpmu_context *ctx = call->ctx;

	if (ctx->trace)
		rawpmu_queue_widen(&ctx->trace->queue, -(int)rawpmu_count_record_size(ctx->count));
	rawpmu_probes_put(ctx->trace);
	ctx->hooked = false;
	return 0;
}

static int attach_with_maps(struct attach *attach)
{
	struct rawpmu_context *ctx = attach->call->ctx;
	bool maps = rawpmu_trace_has_maps(ctx->trace) && !(attach->flags & RAWPMU_ATTACH_ON_EXEC);
	int ret;

	/* Before any record that needs them, but not if the attach will be refused. */
	if (maps) {
		ret = find_missing(attach, 0);
		if (ret < 0)
			return ret;
		rawpmu_maps_attach(ctx, attach->target, &attach->space);
	}

	ret = attach_threads(attach);

	/* There may have been an exec before the threads could say so themselves. */
	if (maps && !ret)
		rawpmu_maps_attach(ctx, attach->target, &attach->space);
	rawpmu_space_put(attach->space);
	return ret;
}

static int hook_and_attach(struct attach *attach)
{
	struct rawpmu_context *ctx = attach->call->ctx;
	int err = mutex_lock_killable(&ctx->attach_lock);

	if (err)
		return err;
	err = ctx->hooked ? check_setup(attach->call) : rawpmu_control(attach->call, hook, NULL);
	err = err ?: attach_with_maps(attach);
	if (err && ctx->hooked && !ctx->had_threads)
		rawpmu_control(attach->call, unhook, NULL);
	mutex_unlock(&ctx->attach_lock);
	return err;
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
