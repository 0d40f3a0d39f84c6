// SPDX-License-Identifier: GPL-2.0
/* The life of a context. */
#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "attach.h"
#include "claim.h"
#include "context.h"
#include "count.h"
#include "msr_held.h"
#include "probes.h"
#include "thread.h"
#include "trace.h"

DEFINE_MUTEX(rawpmu_control_lock);
LIST_HEAD(rawpmu_contexts);

static void wake_readers(struct irq_work *work)
{
	wake_up_interruptible_all(&container_of(work, struct rawpmu_context, wakeup)->readers);
}

/* The exit of any process walks the list with interrupts off, so keep it short. */
static bool has_room(void)
{
	unsigned int all = 0, own = 0;
	struct rawpmu_context *ctx;

	if (ns_capable_noaudit(&init_user_ns, CAP_SYS_RESOURCE))
		return true;
	list_for_each_entry(ctx, &rawpmu_contexts, node) {
		all++;
		own += uid_eq(ctx->uid, current_euid());
	}
	return own < RAWPMU_MAX_USER_CONTEXTS && all < RAWPMU_MAX_CONTEXTS;
}

static struct rawpmu_context *create(void)
{
	struct rawpmu_context *ctx = kzalloc(sizeof(*ctx), GFP_KERNEL_ACCOUNT);
	static u64 last_id;

	if (!ctx)
		return ERR_PTR(-ENOMEM);

	kref_init(&ctx->ref);
	ctx->opener = get_task_struct(current);
	ctx->uid = current_euid();
	get_task_comm(ctx->comm, current);
	ctx->pid_ns = get_pid_ns(task_active_pid_ns(current));
	INIT_LIST_HEAD(&ctx->threads);
	INIT_LIST_HEAD(&ctx->held_msrs);
	init_waitqueue_head(&ctx->readers);
	init_irq_work(&ctx->wakeup, wake_readers);

	ctx->id = ++last_id;
	raw_spin_lock_irq(&rawpmu_thread_lock);
	list_add_tail(&ctx->node, &rawpmu_contexts);
	raw_spin_unlock_irq(&rawpmu_thread_lock);
	return ctx;
}

struct rawpmu_context *rawpmu_context_open(void)
{
	struct rawpmu_context *ctx;

	if (mutex_lock_killable(&rawpmu_control_lock))
		return ERR_PTR(-EINTR);
	ctx = has_room() ? create() : ERR_PTR(-EUSERS);
	mutex_unlock(&rawpmu_control_lock);
	return ctx;
}

void rawpmu_context_close(struct rawpmu_context *ctx)
{
	mutex_lock(&rawpmu_control_lock);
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
	mutex_unlock(&rawpmu_control_lock);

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
	rawpmu_count_free(ctx->count);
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
