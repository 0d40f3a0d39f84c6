// SPDX-License-Identifier: GPL-2.0
/* The table of followed threads, and their lifetime. */
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/account.h"
#include "thread.h"

DEFINE_RAW_SPINLOCK(rawpmu_thread_lock);
DEFINE_HASHTABLE(rawpmu_threads, RAWPMU_THREAD_HASH_BITS);

/*
 * A traced thread needs up to 3.75 KiB, and its spare as much again. kmalloc would
 * round each up to 4 KiB, so they have a cache of their own.
 */
#define CACHED_SIZE	3840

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

struct task_struct *rawpmu_get_task(struct rawpmu_request *req, pid_t tid)
{
	struct task_struct *task;

	if (!tid)
		return get_task_struct(current);

	rcu_read_lock();
	task = get_pid_task(find_vpid(tid), PIDTYPE_PID);
	rcu_read_unlock();
	if (!task)
		rawpmu_explain(req, "no process or thread has the id %d", tid);
	return task;
}

struct task_struct *rawpmu_get_next_process(struct pid_namespace *ns, int *id)
{
	struct task_struct *process = NULL;
	struct pid *pid;

	do {
		cond_resched();
		rcu_read_lock();
		pid = find_ge_pid(*id, ns);
		if (pid) {
			*id = pid_nr_ns(pid, ns) + 1;
			process = get_pid_task(pid, PIDTYPE_TGID);
		}
		rcu_read_unlock();
	} while (pid && !process);
	return process;
}

struct rawpmu_thread *rawpmu_thread_find_conflict(struct rawpmu_request *req,
						  struct task_struct *task, bool privileged)
{
	struct rawpmu_thread *displaced = NULL, *found;
	unsigned int id;

	rawpmu_for_each_feature(id, req->ctx) {
		found = req->ctx->features[id]->find_conflict(req, task, privileged);
		if (IS_ERR(found))
			return found;
		displaced = displaced ?: found;
	}
	return displaced;
}

static struct rawpmu_thread *alloc_thread(struct rawpmu_context *ctx, gfp_t gfp)
{
	struct rawpmu_thread *thread;
	size_t offsets[RAWPMU_NR_FEATURES] = {}, size = sizeof(*thread);
	unsigned int id;
	bool cached;

	rawpmu_for_each_feature(id, ctx) {
		offsets[id] = size;
		size += ALIGN(ctx->features[id]->state_size(ctx), sizeof(u64));
	}
	cached = size > SZ_2K && size <= CACHED_SIZE;
	gfp |= __GFP_ACCOUNT;
	thread = cached ? kmem_cache_zalloc(cache, gfp) : kzalloc(size, gfp);
	if (!thread)
		return NULL;

	kref_get(&ctx->ref);
	thread->ctx = ctx;
	thread->cached = cached;
	refcount_set(&thread->ref, 1);
	rcuwait_init(&thread->wait);
	rawpmu_for_each_feature(id, ctx)
		thread->states[id] = (void *)thread + offsets[id];
	return thread;
}

bool rawpmu_thread_fill_spare(struct rawpmu_thread *thread, gfp_t gfp)
{
	if (!thread->attachment.follow || thread->spare)
		return true;
	thread->spare = alloc_thread(thread->ctx, gfp);
	return thread->spare;
}

struct rawpmu_thread *rawpmu_thread_prepare(struct rawpmu_context *ctx, struct task_struct *task,
					    const struct rawpmu_attachment *attachment)
{
	struct rawpmu_thread *thread = alloc_thread(ctx, GFP_KERNEL);

	if (!thread)
		return NULL;
	thread->attachment = *attachment;
	rawpmu_call_features(ctx, init, thread, task, NULL);
	if (rawpmu_thread_fill_spare(thread, GFP_KERNEL))
		return thread;
	rawpmu_thread_put(thread);
	return NULL;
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
	rawpmu_call_features(thread->ctx, release, thread);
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
	rawpmu_thread_take_ids(thread, task);
	atomic_inc(&ctx->nr_threads);
	/* Pairs with rawpmu_threads_ended(). */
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

void rawpmu_count_untraced(struct rawpmu_context *ctx, enum rawpmu_untraced_cause cause)
{
	atomic64_inc(&ctx->untraced[cause]);
	WRITE_ONCE(ctx->incomplete, true);
}

void rawpmu_thread_end(struct rawpmu_thread *thread, enum rawpmu_end_reason reason, u32 status)
{
	unsigned long flags;

	local_irq_save(flags);
	rawpmu_call_features(thread->ctx, end, thread, reason, status);
	local_irq_restore(flags);
	rcuwait_wake_up(&thread->wait);
	if (atomic_dec_and_test(&thread->ctx->nr_threads))
		rawpmu_context_wake(thread->ctx);
	rawpmu_thread_put(thread);
}

bool rawpmu_threads_ended(struct rawpmu_context *ctx)
{
	/* Pairs with rawpmu_thread_link(), which counts the thread first. */
	if (!smp_load_acquire(&ctx->had_threads))
		return false;
	/* Pairs with the detach that closes a scope, after which no thread is linked. */
	return !smp_load_acquire(&ctx->awaits_threads) && !atomic_read_acquire(&ctx->nr_threads);
}
