// SPDX-License-Identifier: GPL-2.0
/*
 * Tasks attach themselves to the scopes that they have come into, and end where they have left.
 *
 * A task checks just before each place at which tracing could make a record of it. So it
 * does not matter who moved it, or whether its parent was traced, and no record is made on
 * the wrong side of a move.
 */
#include <linux/binfmts.h>
#include <linux/sched/signal.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>
#include <trace/events/syscalls.h>
#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>
#endif

#include "compat/cgroup.h"
#include "compat/tracepoints.h"
#include "compat/user_worker.h"
#include "core/account.h"
#include "core/tracepoint.h"
#include "join.h"
#include "sched.h"
#include "task_work.h"

static LIST_HEAD(scopes);

#define for_each_scope(scope)	list_for_each_entry_rcu(scope, &scopes, node)

/* Returns NULL, a thread that must end first, or an ERR_PTR(). Nobody reads the cause. */
static noinline struct rawpmu_thread *find_conflict(struct rawpmu_scope *scope)
{
	struct rawpmu_request req = { .ctx = scope->ctx };

	return rawpmu_thread_find_conflict(&req, current, true);
}

static bool should_join(struct rawpmu_scope *scope)
{
	if (READ_ONCE(scope->state) != RAWPMU_SCOPE_OPEN || rawpmu_is_user_worker(current))
		return false;
	if (!IS_ERR(find_conflict(scope)))
		return true;
	rawpmu_scope_miss(scope, current, RAWPMU_UNTRACED_BUSY);
	return false;
}

/* Under rawpmu_thread_lock, with the hardware unloaded. */
static void join(struct rawpmu_scope *scope, enum rawpmu_join_point point)
{
	struct rawpmu_thread *thread, *displaced;

	if (!scope->nr_reserved) {
		/* At a syscall's exit it misses no record, and tries again at the next entry. */
		if (point != RAWPMU_JOIN_AT_SYSCALL_EXIT)
			rawpmu_scope_miss(scope, current, RAWPMU_UNTRACED_NO_MEMORY);
		goto refill;
	}
	if (!rawpmu_account_charge(scope->ctx->account, 1)) {
		rawpmu_scope_miss(scope, current, RAWPMU_UNTRACED_AT_LIMIT);
		return;
	}
	displaced = find_conflict(scope);
	if (displaced) {
		rawpmu_count_untraced(displaced->ctx, RAWPMU_UNTRACED_DISPLACED);
		rawpmu_thread_let_go(displaced, RAWPMU_END_DISPLACED);
	}

	thread = rawpmu_scope_take_reserved(scope);
	rawpmu_thread_link(thread, current);
	rawpmu_task_work_queue(thread, current);
	rawpmu_call_features(scope->ctx, join, thread, point);
refill:
	/* Task work does that too, but the task may first sleep in its syscall. */
	rawpmu_scope_queue_upkeep(scope);
}

static noinline void leave_and_join(enum rawpmu_join_point point)
{
	struct rawpmu_thread *thread;
	struct rawpmu_scope *scope;
	unsigned long flags;

	raw_spin_lock_irqsave(&rawpmu_thread_lock, flags);
	rawpmu_sched_unload();
	/* In this order, since it may have gone from one tracer's cgroup to another's. */
	for_each_scope(scope) {
		thread = rawpmu_thread_find(current, scope->ctx);
		if (thread && !rawpmu_scope_keeps(thread, current))
			rawpmu_thread_let_go(thread, RAWPMU_END_DETACHED);
	}
	for_each_scope(scope) {
		if (!rawpmu_thread_find(current, scope->ctx) &&
		    rawpmu_scope_contains(scope, current) && should_join(scope))
			join(scope, point);
	}
	rawpmu_sched_load();
	raw_spin_unlock_irqrestore(&rawpmu_thread_lock, flags);
}

/* A task that another tracer keeps comes here at each syscall, so it must take no lock. */
static bool is_worth_joining(struct rawpmu_scope *scope)
{
	return rawpmu_scope_contains(scope, current) &&
	       READ_ONCE(scope->state) == RAWPMU_SCOPE_OPEN &&
	       (!test_bit(current->pid, scope->missed) || !IS_ERR(find_conflict(scope)));
}

/* Every task on the machine comes through here, twice for each syscall. */
static void check_current(enum rawpmu_join_point point)
{
	struct rawpmu_scope *scope;

	rcu_read_lock();
	for_each_scope(scope) {
		const struct rawpmu_thread *thread = rawpmu_thread_find(current, scope->ctx);

		if (thread ? !rawpmu_scope_keeps(thread, current) : is_worth_joining(scope)) {
			leave_and_join(point);
			break;
		}
	}
	rcu_read_unlock();
}

static void probe_sys_enter(void *data, struct pt_regs *regs, long nr)
{
	check_current(RAWPMU_JOIN_FROM_USER);
}

static void probe_sys_exit(void *data, struct pt_regs *regs, long ret)
{
	check_current(RAWPMU_JOIN_AT_SYSCALL_EXIT);
}

static void probe_signal(void *data, int signo, struct kernel_siginfo *info,
			 struct k_sigaction *action)
{
	check_current(RAWPMU_JOIN_FROM_USER);
}

/* This is also where a program that the kernel starts, such as modprobe, comes in. */
static void probe_exec(void *data, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *bprm)
{
	check_current(RAWPMU_JOIN_AT_EXEC);
}

/* The next thread with this id is another one to count. */
static RAWPMU_EXIT_PROBE(probe_exit)
{
	struct rawpmu_scope *scope;

	rcu_read_lock();
	for_each_scope(scope)
		clear_bit(task->pid, scope->missed);
	rcu_read_unlock();
}

#ifdef CONFIG_CGROUPS
static bool has_left(const struct rawpmu_scope *scope, struct task_struct *process)
{
	struct task_struct *task;

	for_each_thread(process, task) {
		if (rawpmu_thread_find(task, scope->ctx) && !rawpmu_scope_contains(scope, task))
			return true;
	}
	return false;
}

/* A task that makes no syscall would not notice that it has left, and would keep the recorder. */
static void probe_move(void *data, struct cgroup *to, const char *path, struct task_struct *task,
		       bool whole_process)
{
	struct rawpmu_scope *scope;

	rcu_read_lock();
	for_each_scope(scope) {
		if (!rcu_access_pointer(scope->cgroup) || !has_left(scope, task))
			continue;
		WRITE_ONCE(scope->has_leavers, true);
		rawpmu_scope_queue_upkeep(scope);
	}
	rcu_read_unlock();
}

/*
 * systemd removes a unit's cgroup and makes it anew at each restart. The kernel holds its
 * cgroup mutex here, and no task can be in the new cgroup yet.
 */
static void probe_mkdir(void *data, struct cgroup *new, const char *path)
{
	struct rawpmu_scope *scope;

	rcu_read_lock();
	for_each_scope(scope) {
		struct cgroup *old = rcu_dereference(scope->cgroup);

		if (!old || old->root != new->root || strcmp(scope->path, path))
			continue;
		cgroup_get(new);
		rcu_assign_pointer(scope->cgroup, new);
		/* The kernel frees a cgroup through RCU. */
		cgroup_put(old);
	}
	rcu_read_unlock();
}
#endif

static struct rawpmu_probe probes[] = {
	RAWPMU_EARLY_PROBE(sys_enter, probe_sys_enter),
	RAWPMU_EARLY_PROBE(sys_exit, probe_sys_exit),
	RAWPMU_EARLY_PROBE(signal_deliver, probe_signal),
	RAWPMU_EARLY_PROBE(sched_process_exec, probe_exec),
	RAWPMU_PROBE(sched_process_exit, probe_exit),
#ifdef CONFIG_CGROUPS
	RAWPMU_PROBE(cgroup_attach_task, probe_move),
	RAWPMU_PROBE(cgroup_mkdir, probe_mkdir),
#endif
	{}
};

int rawpmu_watch_scope(struct rawpmu_scope *scope)
{
	int err = list_empty(&scopes) ? rawpmu_probes_register(probes) : 0;

	lockdep_assert_held(&rawpmu_control_lock);
	if (!err)
		list_add_tail_rcu(&scope->node, &scopes);
	return err;
}

/* The context still follows, so the module stays until rawpmu_stop_following() has waited. */
void rawpmu_unwatch_scope(struct rawpmu_scope *scope)
{
	lockdep_assert_held(&rawpmu_control_lock);

	list_del_rcu(&scope->node);
	if (list_empty(&scopes))
		rawpmu_probes_unregister(probes);
	synchronize_rcu();
}
