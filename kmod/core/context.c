// SPDX-License-Identifier: GPL-2.0
/* Creating and freeing contexts. api/context.c undoes what they have set up. */
#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "account.h"
#include "context.h"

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
	init_waitqueue_head(&ctx->readers);
	init_irq_work(&ctx->wakeup, wake_readers);
	mutex_init(&ctx->attach_lock);
	INIT_LIST_HEAD(&ctx->threads);
	mutex_init(&ctx->ring_lock);
	raw_spin_lock_init(&ctx->count_lock);
	INIT_LIST_HEAD(&ctx->saved_msrs);
	return ctx;
}

/*
 * Exchanges the context's new account for its user's existing one, if there is one.
 * Contexts are limited because every process's exit walks those that follow threads, with
 * interrupts off.
 */
static int join_account(struct rawpmu_context *new)
{
	struct rawpmu_account *existing = NULL;
	unsigned int all = 0, own = 0;
	struct rawpmu_context *ctx;

	list_for_each_entry(ctx, &rawpmu_contexts, node) {
		all++;
		if (ctx->account && uid_eq(ctx->account->uid, new->account->uid)) {
			existing = ctx->account;
			own++;
		}
	}
	if (own >= RAWPMU_MAX_USER_CONTEXTS || all >= RAWPMU_MAX_CONTEXTS)
		return -EUSERS;

	if (existing) {
		refcount_inc(&existing->ref);
		rawpmu_account_put(new->account);
		new->account = existing;
	}
	return 0;
}

static int add_context(struct rawpmu_request *req, void *arg)
{
	struct rawpmu_context *ctx = arg;
	int err = ctx->account ? join_account(ctx) : 0;
	static u64 last_id;

	if (err)
		return err;
	ctx->pid_ns = get_pid_ns(task_active_pid_ns(ctx->opener));
	ctx->id = ++last_id;
	list_add_tail(&ctx->node, &rawpmu_contexts);
	return 0;
}

struct rawpmu_context *rawpmu_context_create(void (*release)(struct rawpmu_context *ctx))
{
	struct rawpmu_context *ctx = alloc_context();
	int err;

	if (IS_ERR(ctx))
		return ctx;
	ctx->release = release;
	err = rawpmu_control(NULL, add_context, ctx);
	if (!err)
		return ctx;
	rawpmu_context_put(ctx);
	return ERR_PTR(err);
}

int rawpmu_refuse_context(struct rawpmu_request *req, int error)
{
	if (error == -EUSERS)
		rawpmu_explain(req, "too many open contexts (%d for a user, %d in all): close some",
			       RAWPMU_MAX_USER_CONTEXTS, RAWPMU_MAX_CONTEXTS);
	return error;
}

void rawpmu_context_remove(struct rawpmu_context *ctx)
{
	lockdep_assert_held(&rawpmu_control_lock);
	list_del(&ctx->node);
	put_pid_ns(ctx->pid_ns);
}

/* May run in an RCU callback. */
static void free_context(struct kref *ref)
{
	struct rawpmu_context *ctx = container_of(ref, struct rawpmu_context, ref);

	if (ctx->release)
		ctx->release(ctx);
	put_task_struct(ctx->opener);
	rawpmu_account_put(ctx->account);
	kfree(ctx);
}

void rawpmu_context_put(struct rawpmu_context *ctx)
{
	kref_put(&ctx->ref, free_context);
}
