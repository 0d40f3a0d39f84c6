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
 * struct control_request - on the stack of a task that waits for the worker
 * @node: in waiting_users, or in the @later of its user's oldest request
 * @later: while this is its user's oldest request, the others
 * @user: who pays for the task's contexts
 * @task: the task
 * @cred: its credentials
 * @function: what to run
 * @call: its first argument
 * @arg: its second
 * @result: what it returned
 * @done: after this, the worker leaves the request alone
 */
struct control_request {
	struct list_head node;
	struct list_head later;
	kuid_t user;
	struct task_struct *task;
	const struct cred *cred;
	int (*function)(struct rawpmu_call *call, void *arg);
	struct rawpmu_call *call;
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

static void enqueue(struct control_request *request)
{
	struct list_head *list = &waiting_users;
	struct control_request *oldest;

	INIT_LIST_HEAD(&request->later);
	raw_spin_lock(&waiting_lock);
	list_for_each_entry(oldest, &waiting_users, node) {
		if (uid_eq(oldest->user, request->user)) {
			list = &oldest->later;
			break;
		}
	}
	list_add_tail(&request->node, list);
	raw_spin_unlock(&waiting_lock);
}

/* Users take turns, so one with a thousand threads delays the others no more than with one. */
static struct control_request *dequeue(void)
{
	struct control_request *request, *next = NULL;

	raw_spin_lock(&waiting_lock);
	request = list_first_entry_or_null(&waiting_users, struct control_request, node);
	if (request) {
		list_del(&request->node);
		next = list_first_entry_or_null(&request->later, struct control_request, node);
	}
	if (next) {
		list_move_tail(&next->node, &waiting_users);
		list_splice(&request->later, &next->later);
	}
	raw_spin_unlock(&waiting_lock);
	return request;
}

static void serve_requests(struct work_struct *unused)
{
	struct control_request *request;

	while ((request = dequeue())) {
		const struct cred *own = override_creds(request->cred);

		served_task = request->task;
		mutex_lock(&rawpmu_control_lock);
		request->result = request->function(request->call, request->arg);
		mutex_unlock(&rawpmu_control_lock);
		revert_creds(own);
		complete(&request->done);
		cond_resched();
	}
}

static DECLARE_WORK(serving, serve_requests);

int rawpmu_control(struct rawpmu_call *call,
		   int (*function)(struct rawpmu_call *call, void *arg), void *arg)
{
	struct control_request request = {
		.user = rawpmu_paying_user(),
		.task = current,
		.cred = current_cred(),
		.function = function,
		.call = call,
		.arg = arg,
	};

	if (current_work() == &serving)
		return function(call, arg);

	/* Lockdep cannot see that waiting for the worker is waiting for its lock. */
	might_lock(&rawpmu_control_lock);
	init_completion(&request.done);
	enqueue(&request);
	queue_work(workqueue, &serving);
	wait_for_completion(&request.done);
	return request.result;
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
