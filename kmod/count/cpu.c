// SPDX-License-Identifier: GPL-2.0
/* What each CPU is counting, through context switches, hotplug and suspend. */
#include <linux/cpu.h>
#include <linux/reboot.h>
#include <linux/sched/clock.h>

#include "compat/hrtimer.h"
#include "compat/syscore.h"
#include "core/notice.h"
#include "count.h"
#include "task/sched.h"
#include "task/thread.h"

/*
 * No counter interrupts, so each is read long before it can wrap. That happens in
 * a hard interrupt, which no real-time thread can hold off.
 */
#define COLLECT_PERIOD	ms_to_ktime(250)
#define COLLECT_MODE	HRTIMER_MODE_REL_PINNED_HARD

DEFINE_PER_CPU(struct hlist_head, rawpmu_counted);

/* The tallies that count whatever runs. */
static DEFINE_PER_CPU(struct hlist_head, standing);
static DEFINE_PER_CPU(struct hrtimer, collect_timer);

static LIST_HEAD(all_counts);
static enum cpuhp_state hotplug_state;
static bool rebooting;

static void keep_collecting(void)
{
	struct hrtimer *timer = this_cpu_ptr(&collect_timer);

	if (!hrtimer_is_queued(timer))
		hrtimer_start(timer, COLLECT_PERIOD, COLLECT_MODE);
}

static const struct rawpmu_plan *plan_here(const struct rawpmu_count *count)
{
	const struct rawpmu_pmu *pmu = rawpmu_pmu_of(smp_processor_id());

	return pmu && count->plans[pmu->index].pmu ? &count->plans[pmu->index] : NULL;
}

/* Such events were accepted while the core's other thread was offline. */
static bool leaks_here(const struct rawpmu_count *count, const struct rawpmu_plan *plan)
{
	return rawpmu_plan_leaks(plan, smp_processor_id()) &&
	       !(count->flags & RAWPMU_COUNT_UNCHECKED);
}

static void start(struct rawpmu_count *count, struct rawpmu_thread_counts *thread,
		  struct hlist_head *list)
{
	struct rawpmu_tally *tally = this_cpu_ptr(count->tallies);
	const struct rawpmu_plan *plan = plan_here(count);

	hlist_add_head(&tally->node, list);
	tally->count = count;
	tally->thread = thread;
	tally->since_ns = local_clock();
	tally->running.plan = NULL;
	if (thread)
		thread->tally = tally;
	keep_collecting();
	if (plan && !READ_ONCE(rebooting) && !leaks_here(count, plan))
		rawpmu_counters_start(&tally->running, plan,
				      thread ? thread->totals : tally->totals);
}

static void note_disturbed(struct rawpmu_tally *tally, u32 counts)
{
	const struct rawpmu_mismatch *mismatch = &tally->running.mismatch;

	if (counts & ~tally->disturbed)
		rawpmu_notice_register(RAWPMU_NOTICE_KIND_COUNT_DISTURBED, tally->count->ctx,
				       smp_processor_id(), mismatch->msr, mismatch->ours,
				       mismatch->found);
	tally->disturbed |= counts;
	if (tally->thread) {
		tally->thread->disturbed |= counts;
		tally->thread->untold = true;
	}
}

static void update(struct rawpmu_tally *tally, bool stopping)
{
	struct rawpmu_thread_counts *thread = tally->thread;
	const struct rawpmu_plan *plan = tally->running.plan;
	u64 *thread_totals = thread ? thread->totals : NULL;
	u64 elapsed;
	u32 spoiled;

	write_seqcount_begin(&tally->seq);
	if (!plan)
		spoiled = GENMASK(tally->count->nr_counts - 1, 0);
	else if (stopping)
		spoiled = rawpmu_counters_stop(&tally->running, tally->totals, thread_totals);
	else
		spoiled = rawpmu_counters_collect(&tally->running, tally->totals, thread_totals);
	if (plan && leaks_here(tally->count, plan))
		spoiled = plan->counts;
	if (unlikely(spoiled))
		note_disturbed(tally, spoiled);

	elapsed = local_clock() - tally->since_ns;
	tally->since_ns += elapsed;
	tally->time_ns += elapsed;
	write_seqcount_end(&tally->seq);
	if (thread)
		thread->time_ns[plan ? plan->pmu->index : RAWPMU_MAX_PMUS] += elapsed;
}

static void stop(struct rawpmu_tally *tally)
{
	update(tally, true);
	hlist_del_init(&tally->node);
	if (tally->thread)
		tally->thread->tally = NULL;
}

void rawpmu_count_collect(struct rawpmu_count *count)
{
	struct rawpmu_tally *tally = this_cpu_ptr(count->tallies);

	if (!hlist_unhashed(&tally->node))
		update(tally, false);
}

void rawpmu_count_load(struct rawpmu_thread *thread)
{
	if (thread->counts->rdpmc)
		rawpmu_rdpmc_allow();
	start(thread->ctx->count, thread->counts, this_cpu_ptr(&rawpmu_counted));
}

void rawpmu_count_unload_all(void)
{
	struct rawpmu_tally *tally;
	struct hlist_node *next;

	hlist_for_each_entry_safe(tally, next, this_cpu_ptr(&rawpmu_counted), node)
		stop(tally);
	rawpmu_rdpmc_forbid();
}

/* It acts where it runs: the timer of a CPU that went offline fires on another. */
static enum hrtimer_restart collect_this_cpu(struct hrtimer *unused)
{
	struct rawpmu_tally *tally;

	hlist_for_each_entry(tally, this_cpu_ptr(&rawpmu_counted), node) {
		update(tally, false);
		keep_collecting();
	}
	hlist_for_each_entry(tally, this_cpu_ptr(&standing), node) {
		update(tally, false);
		keep_collecting();
	}
	return HRTIMER_NORESTART;
}

static void enter_cpu(void *arg)
{
	struct rawpmu_count *count = arg;

	if (count->flags & RAWPMU_COUNT_PER_CPU &&
	    cpumask_test_cpu(smp_processor_id(), count->cpus) &&
	    hlist_unhashed(&this_cpu_ptr(count->tallies)->node))
		start(count, NULL, this_cpu_ptr(&standing));
}

static void leave_cpu(void *arg)
{
	struct rawpmu_count *count = arg;
	struct rawpmu_tally *tally = this_cpu_ptr(count->tallies);
	const struct rawpmu_plan *plan = plan_here(count);

	if (!cpumask_test_cpu(smp_processor_id(), count->cpus))
		return;
	if (count->flags & RAWPMU_COUNT_PER_CPU && !hlist_unhashed(&tally->node))
		stop(tally);

	/* Another context's thread may be using the same counters just now. */
	rawpmu_sched_unload();
	if (plan)
		rawpmu_counters_wipe(plan->pmu, plan->counters);
	rawpmu_sched_load();
}

void rawpmu_count_activate(struct rawpmu_count *count)
{
	list_add_tail(&count->node, &all_counts);
	on_each_cpu_mask(count->cpus, enter_cpu, count, true);
}

void rawpmu_count_deactivate(struct rawpmu_count *count)
{
	list_del(&count->node);
	on_each_cpu_mask(count->cpus, leave_cpu, count, true);
}

static void for_all_counts_here(smp_call_func_t act)
{
	struct rawpmu_count *count;
	unsigned long flags;

	list_for_each_entry(count, &all_counts, node) {
		local_irq_save(flags);
		act(count);
		local_irq_restore(flags);
	}
}

static void stop_leaking(void *arg)
{
	const struct rawpmu_plan *plan = plan_here(arg);

	/* Starting again then programs nothing, and marks the counts. */
	if (plan && leaks_here(arg, plan)) {
		leave_cpu(arg);
		enter_cpu(arg);
	}
}

static int cpu_came_online(unsigned int cpu)
{
	struct rawpmu_count *count;

	/* Before we count here, where the other thread's events could show up. */
	list_for_each_entry(count, &all_counts, node)
		on_each_cpu_mask(topology_sibling_cpumask(cpu), stop_leaking, count, true);

	/* It may still be pending on the CPU that took it over. */
	hrtimer_cancel(this_cpu_ptr(&collect_timer));
	for_all_counts_here(enter_cpu);
	return 0;
}

static int cpu_going_offline(unsigned int cpu)
{
	for_all_counts_here(leave_cpu);

	/* No notifier may outlast the CPU or the module, whose exit also comes here. */
	local_irq_disable();
	rawpmu_rdpmc_forbid();
	local_irq_enable();
	return 0;
}

/* Sleep clears the registers. Only the boot CPU is left, with no hotplug callback. */
static int suspend(RAWPMU_SYSCORE_ARGS)
{
	for_all_counts_here(leave_cpu);
	rawpmu_sched_unload();
	return 0;
}

static void resume(RAWPMU_SYSCORE_ARGS)
{
	for_all_counts_here(enter_cpu);
	rawpmu_sched_load();
}

RAWPMU_DEFINE_SYSCORE(sleep_hooks, suspend, resume);

/* kexec resets nothing, and the next kernel would take a running counter for firmware's. */
static int leave_all_cpus(struct notifier_block *block, unsigned long action, void *command)
{
	struct rawpmu_count *count;

	WRITE_ONCE(rebooting, true);
	mutex_lock(&rawpmu_control_lock);
	cpus_read_lock();
	list_for_each_entry(count, &all_counts, node)
		on_each_cpu_mask(count->cpus, leave_cpu, count, true);
	cpus_read_unlock();
	mutex_unlock(&rawpmu_control_lock);
	return NOTIFY_DONE;
}

static struct notifier_block reboot_notifier = { .notifier_call = leave_all_cpus };

/* After rawpmu_pmu_init(), so that a new CPU is described before we hear of it. */
int __init rawpmu_count_init(void)
{
	int cpu, ret;

	for_each_possible_cpu(cpu)
		hrtimer_setup(per_cpu_ptr(&collect_timer, cpu), collect_this_cpu, CLOCK_MONOTONIC,
			      COLLECT_MODE);

	ret = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "rawpmu/count:online",
					cpu_came_online, cpu_going_offline);
	if (ret < 0)
		return ret;
	hotplug_state = ret;
	register_syscore(&sleep_hooks);
	register_reboot_notifier(&reboot_notifier);
	return 0;
}

void rawpmu_count_exit(void)
{
	int cpu;

	unregister_reboot_notifier(&reboot_notifier);
	unregister_syscore(&sleep_hooks);
	cpuhp_remove_state(hotplug_state);
	for_each_possible_cpu(cpu)
		hrtimer_cancel(per_cpu_ptr(&collect_timer, cpu));
}
