// SPDX-License-Identifier: GPL-2.0
/* Attaching a process and its descendants, while they fork. */
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "attach.h"
#include "attach_tree.h"
#include "detach.h"

/* Two are usual. The bound is for processes that outrun us. */
#define MAX_PASSES	64

static bool descends_from(struct task_struct *task, struct task_struct *ancestor)
{
	bool found = false;

	rcu_read_lock();
	/* Once a task has been reaped, its parent may have been freed. */
	while (!found && task->pid && pid_alive(task)) {
		task = rcu_dereference(task->real_parent);
		found = same_thread_group(task, ancestor);
	}
	rcu_read_unlock();
	return found;
}

/* Returns how many processes were missing, or an error. */
static int attach_descendants(struct rawpmu_request *req, struct task_struct *root,
			      const struct rawpmu_attachment *attachment)
{
	struct task_struct *process;
	int next_id = 1, missing = 0;

	while ((process = rawpmu_get_next_process(&init_pid_ns, &next_id))) {
		int ret = 0;

		if (descends_from(process, root) && !same_thread_group(process, req->ctx->opener))
			ret = rawpmu_attach_process(req, process, attachment);
		put_task_struct(process);
		if (ret < 0)
			return ret;
		if (fatal_signal_pending(current))
			return -EINTR;
		missing += ret;
	}
	return missing;
}

static int attach_tree(struct rawpmu_request *req, void *root)
{
	struct rawpmu_attachment attachment = rawpmu_privileged_attachment(req->ctx);
	int passes = MAX_PASSES, ret = rawpmu_attach_root(req, root, &attachment);

	if (ret)
		return ret;
	/* An attached process's new children inherit. The others' are found by a later pass. */
	do {
		ret = attach_descendants(req, root, &attachment);
	} while (ret > 0 && --passes);
	if (ret > 0)
		ret = rawpmu_refuse(req, -EAGAIN,
				    "the processes fork faster than they can be attached: stop them first");
	if (ret)
		rawpmu_undo_attach(req);
	return ret;
}

int rawpmu_attach_tree(struct rawpmu_request *req, struct rawpmu_attach_tree *args)
{
	struct task_struct *root = rawpmu_get_task(req, args->tid);
	int err;

	if (!root)
		return -ESRCH;
	err = rawpmu_require(req, CAP_SYS_PTRACE, "attaching to a tree of processes") ?:
	      rawpmu_run_attach(req, attach_tree, root);
	put_task_struct(root);
	return err;
}
