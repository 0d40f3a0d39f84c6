// SPDX-License-Identifier: GPL-2.0
/* The table of followed threads, and their lifetime. */
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/account.h"
#include "count/count.h"
#include "thread.h"
#include "trace/record.h"
#include "trace/trace.h"

DEFINE_RAW_SPINLOCK(rawpmu_thread_lock);
DEFINE_HASHTABLE(rawpmu_threads, RAWPMU_THREAD_HASH_BITS);

/* Nine to a slab. kmalloc would round a thread, and the spare for its child, up to 4 KiB each. */
#define CACHED_SIZE	3584

static struct kmem_cache *cache;

int __init rawpmu_threads_init(void)
{
	cache = kmem_cache_create("rawpmu_thread", CACHED_SIZE, 0, SLAB_ACCOUNT, NULL);
	return cache ? 0 : -ENOMEM;
}

void rawpmu_threads_exit(void)
{
	kmem_cache_destroy(cache);
}

struct rawpmu_thread *rawpmu_thread_find(const struct task_struct *task,
					 const struct rawpmu_context *ctx)
{
	struct rawpmu_thread *thread;

	rawpmu_for_each_thread(thread, task) {
		if (thread->ctx == ctx)
			break;
	}
	return thread;
}

struct rawpmu_thread *rawpmu_thread_find_traced(const struct task_struct *task)
{
	struct rawpmu_thread *thread;

	rawpmu_for_each_thread(thread, task) {
		if (thread->ctx->trace)
			break;
	}
	return thread;
}

struct rawpmu_thread *rawpmu_thread_alloc(struct rawpmu_context *ctx, gfp_t gfp)
{
	size_t slots = ctx->trace ? rawpmu_queue_slots_size(&ctx->trace->queue) : 0;
	size_t counts = rawpmu_count_thread_size(ctx->count);
	struct rawpmu_thread *thread;
	size_t size = struct_size(thread, slots, slots + counts);
	bool cached = size > SZ_2K && size <= CACHED_SIZE;

	gfp |= __GFP_ACCOUNT;
	thread = cached ? kmem_cache_zalloc(cache, gfp) : kzalloc(size, gfp);
	if (!thread)
		return NULL;

	kref_get(&ctx->ref);
	thread->ctx = ctx;
	thread->cached = cached;
	if (counts)
		thread->counts = (void *)thread->slots + slots;
	refcount_set(&thread->ref, 1);
	rcuwait_init(&thread->wait);
	seqcount_init(&thread->history.seq);
	return thread;
}

static void free_thread(struct rawpmu_thread *thread)
{
	rawpmu_context_put(thread->ctx);
	if (thread->cached)
		kmem_cache_free(cache, thread);
	else
		kfree(thread);
}

static void free_thread_rcu(struct rcu_head *rcu)
{
	struct rawpmu_thread *thread = container_of(rcu, struct rawpmu_thread, rcu);

	if (thread->spare)
		free_thread(thread->spare);
	free_thread(thread);
}

void rawpmu_thread_put(struct rawpmu_thread *thread)
{
	if (!refcount_dec_and_test(&thread->ref))
		return;
	if (thread->task)
		rawpmu_account_refund(thread->ctx->account, 1);
	rawpmu_maps_leave(&thread->remap);
	call_rcu(&thread->rcu, free_thread_rcu);
}

void rawpmu_thread_take_ids(struct rawpmu_thread *thread, struct task_struct *task)
{
	thread->pid = task_tgid_nr_ns(task, thread->ctx->pid_ns);
	thread->tid = task_pid_nr_ns(task, thread->ctx->pid_ns);
}

void rawpmu_thread_link(struct rawpmu_thread *thread, struct task_struct *task)
{
	struct rawpmu_context *ctx = thread->ctx;

	lockdep_assert_held(&rawpmu_thread_lock);

	thread->task = task;
	thread->of_opener = same_thread_group(task, ctx->opener);
	rawpmu_thread_take_ids(thread, task);
	atomic_inc(&ctx->nr_threads);
	/* Pairs with rawpmu_context_ended(). */
	smp_store_release(&ctx->had_threads, true);
	list_add_tail(&thread->node, &ctx->threads);
	hlist_add_head_rcu(&thread->hash, rawpmu_thread_bucket(task));
}

void rawpmu_thread_unlink(struct rawpmu_thread *thread)
{
	lockdep_assert_held(&rawpmu_thread_lock);

	hlist_del_rcu(&thread->hash);
	list_del(&thread->node);
	WRITE_ONCE(thread->unlinked, true);
}

void rawpmu_thread_lose(const struct rawpmu_thread *thread, enum rawpmu_untraced_cause cause)
{
	atomic64_inc(&thread->ctx->untraced[cause]);
	rawpmu_count_lose(thread->ctx->count);
}

void rawpmu_thread_end(struct rawpmu_thread *thread, enum rawpmu_end_reason reason, u32 status)
{
	struct rawpmu_record record = {
		.type = RAWPMU_RECORD_END,
		.end = { .reason = reason, .status = status },
	};
	unsigned long flags;

	local_irq_save(flags);
	rawpmu_record_emit(thread, &record);
	local_irq_restore(flags);
	WRITE_ONCE(thread->ended, true);
	rcuwait_wake_up(&thread->wait);
	if (atomic_dec_and_test(&thread->ctx->nr_threads))
		rawpmu_context_wake(thread->ctx);
	rawpmu_thread_put(thread);
}
