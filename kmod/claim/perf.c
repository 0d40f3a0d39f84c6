// SPDX-License-Identifier: GPL-2.0
/* Who uses the PMU through perf, and whether perf can be kept from it. */
#include <linux/delay.h>
#include <linux/perf_event.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>

#include "arch.h"
#include "core/control.h"
#include "perf.h"

#define MAX_NAMED	4
#define MAX_NAPS	10

struct owners {
	pid_t named[MAX_NAMED];		/* in the initial namespace */
	unsigned int count;
	bool more;
	char text[MAX_NAMED * (TASK_COMM_LEN + sizeof(", process 4194304 ()"))];
};

static bool needs_counters(const struct pmu *pmu)
{
	/* In later kernels an event outlives the driver of its PMU. */
	if (!pmu || !pmu->name)
		return false;
	return rawpmu_arch_perf_pmu_is_ours(pmu);
}

/*
 * A task can hold its own mutex for as long as its user likes, so we sleep at most
 * *@naps times for all tasks together. A task that is skipped is not named in a refusal.
 * Where the claim is advisory, it is treated like one that starts perf later.
 */
static bool owns_hardware_event(struct task_struct *task, unsigned int *naps)
{
	struct perf_event *event;
	bool found = false;

	while (!mutex_trylock(&task->perf_event_mutex)) {
		if (!*naps)
			return false;
		--*naps;
		fsleep(USEC_PER_MSEC);
	}
	list_for_each_entry(event, &task->perf_event_list, owner_entry) {
		found = needs_counters(READ_ONCE(event->pmu));
		if (found)
			break;
	}
	mutex_unlock(&task->perf_event_mutex);
	return found;
}

/* The next thread from id *@nr on that owns any event, with a reference. */
static struct task_struct *next_owner(int *nr)
{
	struct task_struct *owner = NULL;
	struct pid *pid;

	rcu_read_lock();
	while (!owner && (pid = find_ge_pid(*nr, &init_pid_ns))) {
		struct task_struct *task = pid_task(pid, PIDTYPE_PID);

		*nr = pid_nr(pid) + 1;
		if (task && !list_empty(&task->perf_event_list))
			owner = get_task_struct(task);
	}
	rcu_read_unlock();
	return owner;
}

static void name_owner(struct owners *owners, struct task_struct *task)
{
	size_t used = strlen(owners->text);
	char comm[TASK_COMM_LEN];
	pid_t pid = rawpmu_visible_pid(task);
	unsigned int i;

	for (i = 0; i < owners->count; i++) {
		if (owners->named[i] == task_tgid_nr(task))
			return;
	}
	if (!pid || owners->count == MAX_NAMED) {
		owners->more = true;
		return;
	}
	get_task_comm(comm, task);
	scnprintf(owners->text + used, sizeof(owners->text) - used, "%sprocess %d (%s)",
		  used ? ", " : "", pid, comm);
	owners->named[owners->count++] = task_tgid_nr(task);
}

int rawpmu_perf_refuse_owners(struct rawpmu_request *req)
{
	unsigned int naps = MAX_NAPS;
	struct owners owners = {};
	struct task_struct *task;
	int nr = 1;

	while ((task = next_owner(&nr))) {
		if (owns_hardware_event(task, &naps))
			name_owner(&owners, task);
		put_task_struct(task);
	}
	if (!owners.count && !owners.more)
		return 0;
	return rawpmu_refuse(req, -EBUSY, "the PMU is in use through perf by %s%s: stop that first",
			     owners.count ? owners.text : "a process outside this PID namespace",
			     owners.count && owners.more ? " and more" : "");
}

int rawpmu_perf_ignores_reservation(void)
{
	/* Never enabled, so it touches no register. */
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
		.exclude_kernel = 1,
	};
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);
	if (IS_ERR(event))
		return PTR_ERR(event) == -EBUSY || PTR_ERR(event) == -ENOENT ? 0 : PTR_ERR(event);
	perf_event_release_kernel(event);
	return 1;
}
