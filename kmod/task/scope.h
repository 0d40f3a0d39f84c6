/* SPDX-License-Identifier: GPL-2.0 */
/* A scope: the cgroup, or the machine, whose threads a context follows as they come and go. */
#ifndef RAWPMU_TASK_SCOPE_H
#define RAWPMU_TASK_SCOPE_H

#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/workqueue.h>

#include "compat/cgroup.h"
#include "thread.h"

enum rawpmu_scope_state {
	RAWPMU_SCOPE_STARTING,	/* the request is attaching the threads that are there */
	RAWPMU_SCOPE_OPEN,	/* threads join by themselves */
	RAWPMU_SCOPE_CLOSED,	/* none is attached any more */
};

/* The kernel's tracepoints cut a cgroup's path to this size. */
#define RAWPMU_CGROUP_PATH_SIZE	1024

/**
 * struct rawpmu_scope - lasts as long as its context's memory
 * @node: among the scopes that the probes look at; RCU, and rawpmu_control_lock
 * @ctx: whose it is
 * @cgroup: holds a reference; NULL for the whole machine
 * @attachment: what its threads get
 * @state: rawpmu_thread_lock
 * @reserve: threads that are ready for tasks that join in a probe; rawpmu_thread_lock
 * @nr_reserved: how many
 * @missed: a bit for each thread id that has been counted as untraced
 * @has_leavers: some attached thread may have been moved out
 * @upkeep: fills the reserve, and ends such threads
 * @path: of the cgroup, to know its successor; empty if it is too long
 *
 * @cgroup and @missed go when the context is closed. Only task work comes later.
 */
struct rawpmu_scope {
	struct list_head node;
	struct rawpmu_context *ctx;
	struct cgroup __rcu *cgroup;
	struct rawpmu_attachment attachment;
	enum rawpmu_scope_state state;
	struct list_head reserve;
	unsigned int nr_reserved;
	unsigned long *missed;
	bool has_leavers;
	struct work_struct upkeep;
	char path[RAWPMU_CGROUP_PATH_SIZE];
};

/* For a context that follows. Takes its own reference to @cgroup. NULL without memory. */
struct rawpmu_scope *rawpmu_scope_create(struct rawpmu_context *ctx, struct cgroup *cgroup,
					 work_func_t upkeep);

/* Once no probe or request can use it. It may sleep, and the caller then frees the scope. */
void rawpmu_scope_destroy(struct rawpmu_scope *scope);

/* This and the next need RCU, or interrupts off. */
static inline bool rawpmu_scope_contains(const struct rawpmu_scope *scope, struct task_struct *task)
{
	struct cgroup *cgroup = rcu_dereference_check(scope->cgroup, irqs_disabled());
	const struct rawpmu_context *ctx = scope->ctx;

	if (cgroup && !task_under_cgroup_hierarchy(task, cgroup))
		return false;
	/* Each record that the reader wrote would make another. */
	return !same_thread_group(task, ctx->opener) &&
	       (ctx->pid_ns == &init_pid_ns || task_pid_nr_ns(task, ctx->pid_ns));
}

/* Whether @thread, which is @task's in a context with a scope, may go on. */
static inline bool rawpmu_scope_keeps(const struct rawpmu_thread *thread, struct task_struct *task)
{
	return !READ_ONCE(thread->evicted) && rawpmu_scope_contains(thread->ctx->scope, task);
}

/* Counts @task as untraced, unless it has been already. Safe in a probe. */
void rawpmu_scope_miss(struct rawpmu_scope *scope, const struct task_struct *task,
		       enum rawpmu_untraced_cause cause);

/* It may sleep. False if memory ran out. */
bool rawpmu_scope_fill_reserve(struct rawpmu_scope *scope);

/* Needs rawpmu_thread_lock, and a reserve that is not empty. */
struct rawpmu_thread *rawpmu_scope_take_reserved(struct rawpmu_scope *scope);

/* Safe in a probe. */
static inline void rawpmu_scope_queue_upkeep(struct rawpmu_scope *scope)
{
	queue_work(system_highpri_wq, &scope->upkeep);
}

/* From now on no thread is attached. False if it was closed already. */
bool rawpmu_scope_close(struct rawpmu_scope *scope);

#endif
