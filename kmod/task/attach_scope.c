// SPDX-License-Identifier: GPL-2.0
/* Giving a context its scope, and attaching the threads that are there already. */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "attach.h"
#include "attach_scope.h"
#include "compat/cgroup.h"
#include "detach.h"
#include "join.h"

static void upkeep(struct work_struct *work)
{
	struct rawpmu_scope *scope = container_of(work, struct rawpmu_scope, upkeep);

	rawpmu_scope_fill_reserve(scope);
	if (!READ_ONCE(scope->has_leavers))
		return;
	WRITE_ONCE(scope->has_leavers, false);
	rawpmu_detach_leavers(scope->ctx);
}

static int check_features(struct rawpmu_request *req, bool whole_machine)
{
	const struct rawpmu_feature *trace = req->ctx->features[RAWPMU_FEATURE_TRACE];

	/* Counts would lack what a task does between coming in and its next syscall. */
	if (!trace)
		return rawpmu_refuse(req, -EINVAL, "only a context that traces can have a scope");
	if (whole_machine && trace->makes_threads_wait(req->ctx))
		return rawpmu_refuse(req, -EINVAL,
				     "the whole machine must not wait for a reader: trace with RAWPMU_TRACE_DROP");
	return 0;
}

static bool is_removed(const struct rawpmu_scope *scope)
{
	struct cgroup *cgroup;
	bool removed;

	rcu_read_lock();
	cgroup = rcu_dereference(scope->cgroup);
	removed = cgroup && rawpmu_cgroup_is_removed(cgroup);
	rcu_read_unlock();
	return removed;
}

static int install(struct rawpmu_request *req, void *scope)
{
	struct rawpmu_context *ctx = req->ctx;
	int err = rawpmu_watch_scope(scope);

	if (err)
		return err;
	/* Only from here on does a probe see the cgroup being made anew. */
	if (is_removed(scope)) {
		rawpmu_unwatch_scope(scope);
		return rawpmu_refuse(req, -ENOENT, "the cgroup has been removed");
	}
	ctx->scope = scope;
	WRITE_ONCE(ctx->awaits_threads, true);
	/* Pairs with rawpmu_threads_ended(). */
	smp_store_release(&ctx->had_threads, true);
	return 0;
}

/* A thread that this fails to attach joins by itself, or is counted then. */
static void attach_present(struct rawpmu_request *req, const struct rawpmu_scope *scope)
{
	struct task_struct *process;
	int next_id = 1;

	while (!fatal_signal_pending(current) &&
	       (process = rawpmu_get_next_process(req->ctx->pid_ns, &next_id))) {
		rawpmu_attach_process(req, process, &scope->attachment);
		put_task_struct(process);
	}
}

static int attach_scope(struct rawpmu_request *req, void *cgroup)
{
	struct rawpmu_scope *scope;
	int err = check_features(req, !cgroup);

	if (err)
		return err;
	if (req->ctx->had_threads)
		return rawpmu_refuse(req, -EINVAL, "a scope must be a context's only attach");
	scope = rawpmu_scope_create(req->ctx, cgroup, upkeep);
	if (!scope)
		return -ENOMEM;
	err = rawpmu_control(req, install, scope);
	if (err) {
		rawpmu_scope_destroy(scope);
		kfree(scope);
		return err;
	}

	/*
	 * Left to themselves, busy threads would all join at once, and their first records
	 * would have no names. The second pass is for those that came during the first.
	 */
	attach_present(req, scope);
	raw_spin_lock_irq(&rawpmu_thread_lock);
	if (scope->state == RAWPMU_SCOPE_STARTING)
		WRITE_ONCE(scope->state, RAWPMU_SCOPE_OPEN);
	raw_spin_unlock_irq(&rawpmu_thread_lock);
	attach_present(req, scope);
	return 0;
}

int rawpmu_attach_cgroup(struct rawpmu_request *req, struct rawpmu_attach_cgroup *args)
{
	int err = rawpmu_require(req, CAP_SYS_PTRACE, "tracing a cgroup");
	struct cgroup *cgroup;

	if (err)
		return err;
	cgroup = cgroup_get_from_fd(args->fd);
	if (IS_ERR(cgroup))
		return rawpmu_refuse(req, -EBADF, "that is no directory of a cgroup2 filesystem");
	err = rawpmu_run_attach(req, attach_scope, cgroup);
	cgroup_put(cgroup);
	return err;
}

int rawpmu_attach_all(struct rawpmu_request *req, struct rawpmu_attach_all *args)
{
	if (args->reserved)
		return -EINVAL;
	return rawpmu_require(req, CAP_SYS_PTRACE, "tracing the whole machine") ?:
	       rawpmu_run_attach(req, attach_scope, NULL);
}

int rawpmu_get_scope_status(struct rawpmu_request *req, struct rawpmu_scope_status *args)
{
	if (args->reserved)
		return -EINVAL;
	args->busy = atomic64_read(&req->ctx->untraced[RAWPMU_UNTRACED_BUSY]);
	return 0;
}
