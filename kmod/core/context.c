// SPDX-License-Identifier: GPL-2.0
/* The life of a context. */
#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "account.h"
#include "claim/claim.h"
#include "context.h"
#include "count/count.h"
#include "msr/saved.h"
#include "task/attach.h"
#include "task/probes.h"
#include "task/thread.h"
#include "trace/trace.h"

LIST_HEAD(rawpmu_contexts);

static void wake_readers(struct irq_work *work)
{
	wake_up_interruptible_all(&container_of(work, struct rawpmu_context, wakeup)->readers);
}

static struct rawpmu_context *alloc_context(void)
{
	struct rawpmu_account *account = rawpmu_account_alloc();
	struct rawpmu_context *ctx;

	if (IS_ERR(account))
		return ERR_CAST(account);
	ctx = kzalloc(sizeof(*ctx), GFP_KERNEL_ACCOUNT);
	if (!ctx) {
		rawpmu_account_put(account);
		return ERR_PTR(-ENOMEM);
	}

	kref_init(&ctx->ref);
	ctx->account = account;
	ctx->opener = get_task_struct(rawpmu_requester());
	ctx->uid = current_euid();
	get_task_comm(ctx->comm, ctx->opener);
	mutex_init(&ctx->ring_lock);
	raw_spin_lock_init(&ctx->count_lock);
	mutex_init(&ctx->attach_lock);
	INIT_LIST_HEAD(&ctx->threads);
	INIT_LIST_HEAD(&ctx->held_msrs);
	init_waitqueue_head(&ctx->readers);
	init_irq_work(&ctx->wakeup, wake_readers);
	return ctx;
}

static int admit(struct rawpmu_call *call, void *arg)
{
	struct rawpmu_context *ctx = arg;
	int err = rawpmu_account_join(&ctx->account);
	static u64 last_id;

	if (err)
		return err;
	ctx->pid_ns = get_pid_ns(task_active_pid_ns(ctx->opener));
	ctx->id = ++last_id;
	raw_spin_lock_irq(&rawpmu_thread_lock);
	list_add_tail(&ctx->node, &rawpmu_contexts);
	raw_spin_unlock_irq(&rawpmu_thread_lock);
	return 0;
}

struct rawpmu_context *rawpmu_context_open(void)
{
	struct rawpmu_context *ctx = alloc_context();
	int err;

	if (IS_ERR(ctx))
		return ctx;
	err = rawpmu_control(NULL, admit, ctx);
	if (!err)
		return ctx;
	rawpmu_context_put(ctx);
	return ERR_PTR(err);
}

static int dismiss(struct rawpmu_call *call, void *arg)
{
	struct rawpmu_context *ctx = arg;

	if (ctx->hooked) {
		rawpmu_detach_all(ctx);
		rawpmu_probes_put(ctx->trace);
	}
	if (ctx->count)
		rawpmu_count_close(ctx);
	if (ctx->trace)
		rawpmu_trace_release(ctx, ctx->trace);
	rawpmu_held_restore(ctx);
	rawpmu_claim_close(ctx);
	raw_spin_lock_irq(&rawpmu_thread_lock);
	list_del(&ctx->node);
	raw_spin_unlock_irq(&rawpmu_thread_lock);
	return 0;
}

void rawpmu_context_close(struct rawpmu_context *ctx)
{
	rawpmu_control(NULL, dismiss, ctx);

	/* No probe can reach the context now. Task work and snapshots still can. */
	irq_work_sync(&ctx->wakeup);
	if (ctx->trace)
		rawpmu_trace_close(ctx->trace);
	put_pid_ns(ctx->pid_ns);
	rawpmu_context_put(ctx);
}

/* May run in an RCU callback. */
static void free_context(struct kref *ref)
{
	struct rawpmu_context *ctx = container_of(ref, struct rawpmu_context, ref);

	put_task_struct(ctx->opener);
	rawpmu_account_put(ctx->account);
	rawpmu_count_put(ctx->count);
	kfree(ctx->trace);
	kfree(ctx);
}

void rawpmu_context_put(struct rawpmu_context *ctx)
{
	kref_put(&ctx->ref, free_context);
}

bool rawpmu_context_ended(struct rawpmu_context *ctx)
{
	/* Pairs with rawpmu_thread_link(), which counts the thread first. */
	return smp_load_acquire(&ctx->had_threads) && !atomic_read_acquire(&ctx->nr_threads);
}
