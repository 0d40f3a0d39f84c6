// SPDX-License-Identifier: GPL-2.0
/* A CPU enters or leaves a cgroup when it switches tasks, or when its task is moved. */
#include <linux/sched/signal.h>
#include <linux/smp.h>
#include <trace/events/sched.h>

#include "cgroup.h"
#include "compat/cgroup.h"
#include "core/tracepoint.h"
#include "cpu.h"

#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>
#endif

static unsigned int users;

static void probe_switch(void *data, bool preempt, struct task_struct *prev,
			 struct task_struct *next, unsigned int prev_state)
{
	rawpmu_count_follow_cgroups(next);
}

#ifdef CONFIG_CGROUPS
static void look_again(void *unused)
{
	/* Pairs with probe_move(), which sends nothing while this call is pending. */
	smp_mb();
	rawpmu_count_follow_cgroups(current);
}

/* The kernel's cgroup mutex lets only one CPU send these at a time. */
static DEFINE_PER_CPU_ALIGNED(call_single_data_t, move_call);

/* The loader does not relocate a module's per-CPU data, so it cannot start with a pointer. */
static void init_calls(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		INIT_CSD(per_cpu_ptr(&move_call, cpu), look_again, NULL);
}

/* A task that is on no run queue, or goes to another, passes probe_switch() before it runs. */
static void tell_cpu_of(const struct task_struct *task)
{
	unsigned int cpu = task_cpu(task);

	if (READ_ONCE(task->on_rq))
		smp_call_function_single_async(cpu, per_cpu_ptr(&move_call, cpu));
}

/* Interrupts are off, so this cannot wait for the other CPUs. */
static void probe_move(void *data, struct cgroup *to, const char *path, struct task_struct *task,
		       bool whole_process)
{
	struct task_struct *thread;

	/* The move comes before our look at the tasks. Pairs with the barrier in __schedule(). */
	smp_mb();
	if (!whole_process) {
		tell_cpu_of(task);
		return;
	}
	rcu_read_lock();
	for_each_thread(task, thread)
		tell_cpu_of(thread);
	rcu_read_unlock();
}
#else
static void init_calls(void)
{
}
#endif

static struct rawpmu_probe probes[] = {
	RAWPMU_PROBE(sched_switch, probe_switch),
#ifdef CONFIG_CGROUPS
	RAWPMU_PROBE(cgroup_attach_task, probe_move),
#endif
	{}
};

static void wait_for_probes(void)
{
	tracepoint_synchronize_unregister();
	/* A CPU answers the first kick before it runs the asynchronous calls of that interrupt. */
	kick_all_cpus_sync();
	kick_all_cpus_sync();
}

int rawpmu_count_watch_cgroup(const struct rawpmu_count *count)
{
	int err = 0;

	lockdep_assert_held(&rawpmu_control_lock);
	if (!count->cgroup)
		return 0;
	if (!users) {
		init_calls();
		err = rawpmu_probes_register(probes);
	}
	if (err) {
		wait_for_probes();
		return err;
	}
	users++;
	cgroup_get(count->cgroup);
	return 0;
}

void rawpmu_count_unwatch_cgroup(const struct rawpmu_count *count)
{
	lockdep_assert_held(&rawpmu_control_lock);
	if (!count->cgroup)
		return;
	cgroup_put(count->cgroup);
	if (--users)
		return;
	rawpmu_probes_unregister(probes);
	wait_for_probes();
}
