// SPDX-License-Identifier: GPL-2.0
/* Handing the hardware to followed threads while they run. */
#include <linux/preempt.h>
#include <linux/smp.h>

#include "core/notice.h"
#include "count/count.h"
#include "probes.h"
#include "sched.h"
#include "thread.h"
#include "trace/trace.h"
#include "x86/syscall_abi.h"

DEFINE_PER_CPU(struct rawpmu_thread *, rawpmu_traced);

void rawpmu_sched_unload(void)
{
	struct rawpmu_thread *thread = __this_cpu_read(rawpmu_traced);

	rawpmu_count_unload();
	if (!thread)
		return;
	if (!thread->parked)
		rawpmu_recorder_stop(&thread->ctx->trace->mode, &thread->history);
	__this_cpu_write(rawpmu_traced, NULL);
}

static void load_recorder(struct rawpmu_thread *thread)
{
	/* If it was stopped after KVM_RUN's exit, it runs unrecorded until the next syscall. */
	if (unlikely(thread->joined_late) && rawpmu_syscall_in_guest_run()) {
		thread->parked = true;
		rawpmu_history_restart(&thread->history, true);
	}
	thread->joined_late = false;

	__this_cpu_write(rawpmu_traced, thread);
	if (!thread->parked)
		rawpmu_recorder_start(&thread->ctx->trace->mode, &thread->history);
}

void rawpmu_sched_load(void)
{
	struct rawpmu_thread *thread;

	rawpmu_for_each_thread(thread, current) {
		if (thread->dormant)
			continue;
		/* A tracer that displaces another can show beside it for a moment. */
		if (thread->ctx->trace && !__this_cpu_read(rawpmu_traced))
			load_recorder(thread);
		if (thread->counts)
			rawpmu_count_load(thread);
	}
}

void rawpmu_sched_recorder_taken(void)
{
	rawpmu_notice(RAWPMU_NOTICE_KIND_RECORDER_TAKEN, __this_cpu_read(rawpmu_traced)->ctx,
		      smp_processor_id());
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

/* The run queue is locked: take no lock, and wake nobody. */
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
