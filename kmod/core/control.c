// SPDX-License-Identifier: GPL-2.0
/* Running requests in the control worker, one user's at a time. */
#include <linux/completion.h>
#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

#include "account.h"
#include "control.h"

/**
 * struct control_item - on the stack of a task that waits for the worker
 * @node: in waiting_users, or in the @later of its user's oldest request
 * @later: while this is its user's oldest request, the others
 * @user: who pays for the task's contexts
 * @task: the task
 * @cred: its credentials
 * @function: what to run
 * @req: its first argument
 * @arg: its second
 * @result: what it returned
 * @done: after this, the worker leaves the request alone
 */
struct control_item {
	struct list_head node;
	struct list_head later;
	kuid_t user;
	struct task_struct *task;
	const struct cred *cred;
	int (*function)(struct rawpmu_request *req, void *arg);
	struct rawpmu_request *req;
	void *arg;
	int result;
	struct completion done;
};

DEFINE_MUTEX(rawpmu_control_lock);

/* Each user's oldest request. The lock is raw, so that no holder is preempted even on RT. */
static LIST_HEAD(waiting_users);
static DEFINE_RAW_SPINLOCK(waiting_lock);

static struct workqueue_struct *workqueue;
/* Only the worker uses it. */
static struct task_struct *served_task;

static void enqueue(struct control_item *item)
{
	struct list_head *list = &waiting_users;
	struct control_item *oldest;

	INIT_LIST_HEAD(&item->later);
	raw_spin_lock(&waiting_lock);
	list_for_each_entry(oldest, &waiting_users, node) {
		if (uid_eq(oldest->user, item->user)) {
			list = &oldest->later;
			break;
		}
	}
	list_add_tail(&item->node, list);
	raw_spin_unlock(&waiting_lock);
}

/* Users take turns, so one with a thousand threads delays the others no more than with one. */
static struct control_item *dequeue(void)
{
	struct control_item *item, *next = NULL;

	raw_spin_lock(&waiting_lock);
	item = list_first_entry_or_null(&waiting_users, struct control_item, node);
	if (item) {
		list_del(&item->node);
		next = list_first_entry_or_null(&item->later, struct control_item, node);
	}
	if (next) {
		list_move_tail(&next->node, &waiting_users);
		list_splice(&item->later, &next->later);
	}
	raw_spin_unlock(&waiting_lock);
	return item;
}

static void serve_requests(struct work_struct *unused)
{
	struct control_item *item;

	while ((item = dequeue())) {
		const struct cred *own = override_creds(item->cred);

		served_task = item->task;
		mutex_lock(&rawpmu_control_lock);
		item->result = item->function(item->req, item->arg);
		mutex_unlock(&rawpmu_control_lock);
		revert_creds(own);
		complete(&item->done);
		cond_resched();
	}
}

static DECLARE_WORK(serving, serve_requests);

int rawpmu_control(struct rawpmu_request *req,
		   int (*function)(struct rawpmu_request *req, void *arg), void *arg)
{
	struct control_item item = {
		.user = rawpmu_paying_user(),
		.task = current,
		.cred = current_cred(),
		.function = function,
		.req = req,
		.arg = arg,
	};

	if (current_work() == &serving)
		return function(req, arg);

	/* Lockdep cannot see that waiting for the worker is waiting for its lock. */
	might_lock(&rawpmu_control_lock);
	init_completion(&item.done);
	enqueue(&item);
	queue_work(workqueue, &serving);
	wait_for_completion(&item.done);
	return item.result;
}

struct task_struct *rawpmu_requester(void)
{
	return current_work() == &serving ? served_task : current;
}

pid_t rawpmu_visible_pid(struct task_struct *task)
{
	return task_tgid_nr_ns(task, task_active_pid_ns(rawpmu_requester()));
}

pid_t rawpmu_visible_tid(struct task_struct *task)
{
	return task_pid_nr_ns(task, task_active_pid_ns(rawpmu_requester()));
}

int __init rawpmu_control_init(void)
{
	/* Unbound, so that the requester's busy CPU does not hold the worker up. */
	workqueue = alloc_ordered_workqueue(KBUILD_MODNAME, 0);
	return workqueue ? 0 : -ENOMEM;
}

void rawpmu_control_exit(void)
{
	destroy_workqueue(workqueue);
}
