// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading threads as the scheduler switches tasks. */
#include <linux/preempt.h>
#include <linux/smp.h>

#include "sched.h"
#include "thread.h"

/* The features that have loaded a thread on this CPU. */
static DEFINE_PER_CPU(const struct rawpmu_feature *, loaded[RAWPMU_NR_FEATURES]);

/* In reverse order, so that counters run for as little of our own code as they can. */
void rawpmu_sched_unload(void)
{
	unsigned int id = RAWPMU_NR_FEATURES;

	while (id--) {
		const struct rawpmu_feature *feature = __this_cpu_read(loaded[id]);

		if (!feature)
			continue;
		feature->unload();
		__this_cpu_write(loaded[id], NULL);
	}
}

void rawpmu_sched_load(void)
{
	struct rawpmu_thread *thread;
	unsigned int id;

	rawpmu_for_each_thread(thread, current) {
		if (thread->attachment.awaits_exec || READ_ONCE(thread->evicted))
			continue;
		rawpmu_for_each_feature(id, thread->ctx) {
			__this_cpu_write(loaded[id], thread->ctx->features[id]);
			thread->ctx->features[id]->load(thread);
		}
	}
}

static void reload(void *unused)
{
	rawpmu_sched_unload();
	rawpmu_sched_load();
}

void rawpmu_sched_sync(void)
{
	on_each_cpu(reload, NULL, true);
}

/*
 * A notifier, because it runs after perf's own switch-in, which may wipe or
 * take the recorder. It is linked for that one call, so no sleeping task points
 * into the module.
 */
static void switched_in(struct preempt_notifier *notifier, int cpu)
{
	unsigned long flags;

	/* Leaves link.next alone: our caller reads it next. */
	__hlist_del(&notifier->link);

	/* Interrupts are on, so rawpmu_sched_sync() may have loaded it already. */
	local_irq_save(flags);
	reload(NULL);
	local_irq_restore(flags);
}

static struct preempt_ops switch_in_ops = {
	.sched_in = switched_in,
};

static DEFINE_PER_CPU(struct preempt_notifier, switch_in);

/* The run queue is locked, so this must not wake anybody. */
void rawpmu_probe_switch(void *data, bool preempt, struct task_struct *prev,
			 struct task_struct *next, unsigned int prev_state)
{
	struct preempt_notifier *notifier = this_cpu_ptr(&switch_in);

	rawpmu_sched_unload();
	if (!rawpmu_thread_first(next))
		return;
	preempt_notifier_init(notifier, &switch_in_ops);
	hlist_add_head(&notifier->link, &next->preempt_notifiers);
}
