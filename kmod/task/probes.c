// SPDX-License-Identifier: GPL-2.0
/* Hooking into the scheduler, for as long as a context follows threads. */
#include <linux/mm.h>
#include <linux/preempt.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "core/tracepoint.h"
#include "lifecycle.h"
#include "probes.h"
#include "sched.h"
#include "thread.h"

#if !defined(CONFIG_PREEMPT_NOTIFIERS) || !defined(CONFIG_TRACEPOINTS)
#error "rawpmu needs CONFIG_TRACEPOINTS and CONFIG_PREEMPT_NOTIFIERS (which CONFIG_KVM selects)"
#endif

static struct rawpmu_probe probes[] = {
	RAWPMU_PROBE(sched_switch, rawpmu_probe_switch),
	RAWPMU_PROBE(sched_process_fork, rawpmu_probe_fork),
	RAWPMU_PROBE(task_newtask, rawpmu_probe_newtask),
	RAWPMU_PROBE(sched_process_exec, rawpmu_probe_exec),
	RAWPMU_PROBE(sched_process_exit, rawpmu_probe_exit),
	{}
};

static unsigned int users;

/* This also waits for the features' probes, and for any switch that has our preempt notifier. */
static void wait_for_probes(void)
{
	tracepoint_synchronize_unregister();
	preempt_notifier_dec();
}

static int get_probes(void)
{
	int err = 0;

	if (!users) {
		preempt_notifier_inc();
		err = rawpmu_probes_register(probes);
	}
	if (err)
		wait_for_probes();
	else
		users++;
	return err;
}

static void put_probes(void)
{
	if (--users)
		return;
	rawpmu_probes_unregister(probes);
	wait_for_probes();
}

/* Stops the features below @id. */
static void stop_features(struct rawpmu_context *ctx, unsigned int id)
{
	while (id--) {
		if (ctx->features[id] && ctx->features[id]->stop)
			ctx->features[id]->stop(ctx);
	}
}

int rawpmu_start_following(struct rawpmu_context *ctx)
{
	int err = get_probes();
	unsigned int id;

	lockdep_assert_held(&rawpmu_control_lock);
	if (err)
		return err;
	rawpmu_for_each_feature(id, ctx) {
		err = ctx->features[id]->start ? ctx->features[id]->start(ctx) : 0;
		if (err) {
			stop_features(ctx, id);
			put_probes();
			return err;
		}
	}

	raw_spin_lock_irq(&rawpmu_thread_lock);
	list_add_tail(&ctx->following_node, &rawpmu_following_contexts);
	raw_spin_unlock_irq(&rawpmu_thread_lock);
	ctx->following = true;
	return 0;
}

void rawpmu_stop_following(struct rawpmu_context *ctx)
{
	lockdep_assert_held(&rawpmu_control_lock);

	ctx->following = false;
	raw_spin_lock_irq(&rawpmu_thread_lock);
	list_del(&ctx->following_node);
	raw_spin_unlock_irq(&rawpmu_thread_lock);
	stop_features(ctx, RAWPMU_NR_FEATURES);
	put_probes();
}
