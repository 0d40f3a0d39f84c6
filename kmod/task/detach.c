// SPDX-License-Identifier: GPL-2.0
/* Detaching threads, and counting those that could not be followed. */
#include "detach.h"
#include "join.h"
#include "probes.h"
#include "sched.h"

/* No attach has this id. */
#define EVERY_ATTACH	0

void rawpmu_end_threads(struct list_head *unlinked, enum rawpmu_end_reason reason)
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

	/* In one go, or a thread could fork a child that we miss. */
	raw_spin_lock_irq(&rawpmu_thread_lock);
	list_for_each_entry_safe(thread, next, &ctx->threads, node) {
		if (attach_id != EVERY_ATTACH && thread->attachment.id != attach_id)
			continue;
		rawpmu_thread_unlink(thread);
		list_add_tail(&thread->node, &unlinked);
	}
	raw_spin_unlock_irq(&rawpmu_thread_lock);
	if (!list_empty(&unlinked))
		rawpmu_end_threads(&unlinked, RAWPMU_END_DETACHED);
}

/* Marks them and moves them to the list's start. False if there are none. */
static bool mark_evicted(struct rawpmu_context *ctx, bool all)
{
	struct rawpmu_thread *thread, *next;
	bool any = false;

	raw_spin_lock_irq(&rawpmu_thread_lock);
	list_for_each_entry_safe(thread, next, &ctx->threads, node) {
		/* A linked thread's task is alive, since its exit probe needs this lock. */
		if (!all && rawpmu_scope_keeps(thread, (struct task_struct *)thread->task))
			continue;
		WRITE_ONCE(thread->evicted, true);
		list_move(&thread->node, &ctx->threads);
		any = true;
	}
	raw_spin_unlock_irq(&rawpmu_thread_lock);
	return any;
}

static bool end_first_evicted(struct rawpmu_context *ctx)
{
	struct rawpmu_thread *thread;
	bool found;

	raw_spin_lock_irq(&rawpmu_thread_lock);
	thread = list_first_entry_or_null(&ctx->threads, struct rawpmu_thread, node);
	found = thread && thread->evicted;
	if (found)
		rawpmu_thread_let_go(thread, RAWPMU_END_DETACHED);
	raw_spin_unlock_irq(&rawpmu_thread_lock);
	return found;
}

/*
 * Ends the threads that have left the context's scope, or @all of its threads. Each stays
 * linked until no CPU has it loaded. Otherwise its task would not know that it must leave
 * before its next record, and could join again before its end.
 */
static void evict(struct rawpmu_context *ctx, bool all)
{
	lockdep_assert_held(&rawpmu_control_lock);

	if (!mark_evicted(ctx, all))
		return;
	rawpmu_sched_sync();
	while (end_first_evicted(ctx))
		cond_resched();
}

static int detach_all(struct rawpmu_request *req, void *arg)
{
	struct rawpmu_context *ctx = arg;

	if (!ctx->scope) {
		detach(ctx, EVERY_ATTACH);
	} else if (rawpmu_scope_close(ctx->scope)) {
		evict(ctx, true);
		rawpmu_unwatch_scope(ctx->scope);
		/* Pairs with rawpmu_threads_ended(). */
		smp_store_release(&ctx->awaits_threads, false);
		rawpmu_context_wake(ctx);
	}
	return 0;
}

void rawpmu_detach_close(struct rawpmu_context *ctx)
{
	if (!ctx->following)
		return;
	detach_all(NULL, ctx);
	rawpmu_stop_following(ctx);
}

int rawpmu_detach(struct rawpmu_request *req, struct rawpmu_detach *args)
{
	return args->reserved ? -EINVAL : rawpmu_control(req, detach_all, req->ctx);
}

static int undo_attach(struct rawpmu_request *req, void *unused)
{
	detach(req->ctx, req->ctx->last_attach_id);
	return 0;
}

void rawpmu_undo_attach(struct rawpmu_request *req)
{
	lockdep_assert_held(&req->ctx->attach_lock);
	rawpmu_control(req, undo_attach, NULL);
}

static int detach_leavers(struct rawpmu_request *req, void *ctx)
{
	evict(ctx, false);
	return 0;
}

void rawpmu_detach_leavers(struct rawpmu_context *ctx)
{
	rawpmu_control(NULL, detach_leavers, ctx);
}

int rawpmu_get_untraced(struct rawpmu_request *req, struct rawpmu_untraced *args)
{
	const atomic64_t *untraced = req->ctx->untraced;

	if (args->reserved)
		return -EINVAL;
	args->at_limit = atomic64_read(&untraced[RAWPMU_UNTRACED_AT_LIMIT]);
	args->no_memory = atomic64_read(&untraced[RAWPMU_UNTRACED_NO_MEMORY]);
	args->secure_exec = atomic64_read(&untraced[RAWPMU_UNTRACED_SECURE_EXEC]);
	args->displaced = atomic64_read(&untraced[RAWPMU_UNTRACED_DISPLACED]);
	return 0;
}
