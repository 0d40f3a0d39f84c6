// SPDX-License-Identifier: GPL-2.0
/* Detaching threads, and counting those that could not be followed. */
#include "detach.h"
#include "probes.h"
#include "sched.h"
#include "thread.h"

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

void rawpmu_detach_close(struct rawpmu_context *ctx)
{
	if (!ctx->following)
		return;
	detach(ctx, EVERY_ATTACH);
	rawpmu_stop_following(ctx);
}

static int detach_request(struct rawpmu_request *req, void *attach_id)
{
	detach(req->ctx, *(u32 *)attach_id);
	return 0;
}

void rawpmu_undo_attach(struct rawpmu_request *req, u32 attach_id)
{
	rawpmu_control(req, detach_request, &attach_id);
}

int rawpmu_detach(struct rawpmu_request *req, struct rawpmu_detach *args)
{
	if (args->reserved)
		return -EINVAL;
	return rawpmu_control(req, detach_request, &(u32){ EVERY_ATTACH });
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
