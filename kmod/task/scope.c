// SPDX-License-Identifier: GPL-2.0
/* Which tasks a scope contains, and the threads that it holds ready for them. */
#include <linux/slab.h>

#include "scope.h"

/* A task that joins replaces what it took, so this need only last while a few do so at once. */
static unsigned int full_reserve(void)
{
	return 32 + 2 * num_online_cpus();
}

struct rawpmu_scope *rawpmu_scope_create(struct rawpmu_context *ctx, struct cgroup *cgroup,
					 work_func_t upkeep)
{
	struct rawpmu_scope *scope = kzalloc(sizeof(*scope), GFP_KERNEL_ACCOUNT);
	int length;

	if (!scope)
		return NULL;
	scope->ctx = ctx;
	scope->attachment = rawpmu_privileged_attachment(ctx);
	INIT_LIST_HEAD(&scope->reserve);
	INIT_WORK(&scope->upkeep, upkeep);
	if (cgroup) {
		cgroup_get(cgroup);
		RCU_INIT_POINTER(scope->cgroup, cgroup);
		length = cgroup_path(cgroup, scope->path, sizeof(scope->path));
		if (length < 0 || length >= sizeof(scope->path) - 1)
			scope->path[0] = '\0';
	}

	scope->missed = kvcalloc(BITS_TO_LONGS(PID_MAX_LIMIT), sizeof(long), GFP_KERNEL_ACCOUNT);
	if (scope->missed && rawpmu_scope_fill_reserve(scope))
		return scope;
	rawpmu_scope_destroy(scope);
	kfree(scope);
	return NULL;
}

void rawpmu_scope_destroy(struct rawpmu_scope *scope)
{
	struct cgroup *cgroup = rcu_dereference_protected(scope->cgroup, true);

	rawpmu_scope_close(scope);
	cancel_work_sync(&scope->upkeep);
	if (cgroup)
		cgroup_put(cgroup);
	kvfree(scope->missed);
}

void rawpmu_scope_miss(struct rawpmu_scope *scope, const struct task_struct *task,
		       enum rawpmu_untraced_cause cause)
{
	if (!test_and_set_bit(task->pid, scope->missed))
		rawpmu_count_untraced(scope->ctx, cause);
}

static bool lacks_reserve(const struct rawpmu_scope *scope)
{
	return READ_ONCE(scope->state) != RAWPMU_SCOPE_CLOSED &&
	       READ_ONCE(scope->nr_reserved) < full_reserve();
}

bool rawpmu_scope_fill_reserve(struct rawpmu_scope *scope)
{
	while (lacks_reserve(scope)) {
		struct rawpmu_thread *thread =
			rawpmu_thread_prepare(scope->ctx, NULL, &scope->attachment);
		bool wanted;

		if (!thread)
			return false;
		raw_spin_lock_irq(&rawpmu_thread_lock);
		wanted = lacks_reserve(scope);
		if (wanted) {
			list_add(&thread->node, &scope->reserve);
			WRITE_ONCE(scope->nr_reserved, scope->nr_reserved + 1);
		}
		raw_spin_unlock_irq(&rawpmu_thread_lock);
		if (!wanted)
			rawpmu_thread_put(thread);
	}
	return true;
}

struct rawpmu_thread *rawpmu_scope_take_reserved(struct rawpmu_scope *scope)
{
	struct rawpmu_thread *thread = list_first_entry(&scope->reserve, struct rawpmu_thread, node);

	lockdep_assert_held(&rawpmu_thread_lock);
	list_del(&thread->node);
	WRITE_ONCE(scope->nr_reserved, scope->nr_reserved - 1);
	return thread;
}

bool rawpmu_scope_close(struct rawpmu_scope *scope)
{
	struct rawpmu_thread *thread, *next;
	LIST_HEAD(reserve);
	bool was_open;

	raw_spin_lock_irq(&rawpmu_thread_lock);
	was_open = scope->state != RAWPMU_SCOPE_CLOSED;
	WRITE_ONCE(scope->state, RAWPMU_SCOPE_CLOSED);
	list_splice_init(&scope->reserve, &reserve);
	WRITE_ONCE(scope->nr_reserved, 0);
	raw_spin_unlock_irq(&rawpmu_thread_lock);

	list_for_each_entry_safe(thread, next, &reserve, node)
		rawpmu_thread_put(thread);
	return was_open;
}
