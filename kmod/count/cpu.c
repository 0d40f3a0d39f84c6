// SPDX-License-Identifier: GPL-2.0
/* What each CPU is counting, through context switches, hotplug and suspend. */
#include <linux/cpu.h>
#include <linux/sched/clock.h>

#include "compat/hrtimer.h"
#include "core/cpu.h"
#include "core/notice.h"
#include "cpu.h"
#include "task/sched.h"

/*
 * No counter raises an interrupt, so a timer reads each long before it can wrap. It
 * runs in a hard interrupt, which no real-time thread can hold off.
 */
#define COLLECT_PERIOD	ms_to_ktime(RAWPMU_COLLECT_MS)
#define COLLECT_MODE	HRTIMER_MODE_REL_PINNED_HARD

#define NOT_STARTED	RAWPMU_MAX_CORE_KINDS

/* Each CPU's struct rawpmu_cpu_counts: those that count its current task, and all that it runs. */
static DEFINE_PER_CPU(struct hlist_head, counting_task);
static DEFINE_PER_CPU(struct hlist_head, counting_cpu);
static DEFINE_PER_CPU(struct hrtimer, collect_timer);

static LIST_HEAD(all_counts);
static bool rebooting;

static void keep_collecting(void)
{
	struct hrtimer *timer = this_cpu_ptr(&collect_timer);

	if (!hrtimer_is_queued(timer))
		hrtimer_start(timer, COLLECT_PERIOD, COLLECT_MODE);
}

/* Such an event was accepted while this CPU's SMT sibling was offline. */
static bool miscounts_here(const struct rawpmu_count *count, const struct rawpmu_schedule *schedule)
{
	return rawpmu_smt_miscounts(schedule, smp_processor_id()) &&
	       !(count->flags & RAWPMU_COUNT_UNCHECKED);
}

static void start(struct rawpmu_count *count, struct rawpmu_counted *thread,
		  struct hlist_head *list)
{
	const struct rawpmu_schedule *schedule = rawpmu_schedule_of(count, smp_processor_id());
	struct rawpmu_cpu_counts *here = this_cpu_ptr(count->cpu_counts);

	hlist_add_head(&here->node, list);
	here->count = count;
	here->thread = thread;
	here->since_ns = local_clock();
	here->kind = NOT_STARTED;
	if (thread)
		thread->running = true;
	keep_collecting();
	if (!schedule || READ_ONCE(rebooting) || miscounts_here(count, schedule))
		return;
	here->kind = schedule - count->schedules;
	rawpmu_arch_counters_start(&here->running, schedule,
				   thread ? thread->totals : here->totals);
}

static void note_disturbed(struct rawpmu_cpu_counts *here, u32 counts)
{
	struct rawpmu_mismatch cause = rawpmu_arch_counters_mismatch(&here->running);

	if (counts & ~here->disturbed)
		rawpmu_notice_register(RAWPMU_NOTICE_KIND_COUNT_DISTURBED, here->count->ctx,
				       smp_processor_id(), cause.msr, cause.ours, cause.found);
	here->disturbed |= counts;
	if (here->thread) {
		here->thread->disturbed |= counts;
		here->thread->newly_disturbed = true;
	}
}

/* Adds to the totals, and returns the counts that cannot be trusted. */
static u32 read_counters(struct rawpmu_cpu_counts *here, bool stopping)
{
	u64 *thread_totals = here->thread ? here->thread->totals : NULL;
	const struct rawpmu_schedule *schedule;
	u32 disturbed;

	if (here->kind == NOT_STARTED)
		return GENMASK(here->count->nr_counts - 1, 0);
	if (stopping)
		disturbed = rawpmu_arch_counters_stop(&here->running, here->totals, thread_totals);
	else
		disturbed = rawpmu_arch_counters_collect(&here->running, here->totals,
							 thread_totals);
	schedule = &here->count->schedules[here->kind];
	return miscounts_here(here->count, schedule) ? schedule->counts : disturbed;
}

static void update(struct rawpmu_cpu_counts *here, bool stopping)
{
	u32 disturbed;
	u64 elapsed;

	write_seqcount_begin(&here->seq);
	disturbed = read_counters(here, stopping);
	if (unlikely(disturbed))
		note_disturbed(here, disturbed);
	elapsed = local_clock() - here->since_ns;
	here->since_ns += elapsed;
	here->time_ns += elapsed;
	write_seqcount_end(&here->seq);
	if (here->thread)
		here->thread->time_ns[here->kind] += elapsed;
}

static void stop(struct rawpmu_cpu_counts *here)
{
	update(here, true);
	hlist_del_init(&here->node);
	if (here->thread)
		here->thread->running = false;
}

void rawpmu_count_collect(struct rawpmu_count *count)
{
	struct rawpmu_cpu_counts *here = this_cpu_ptr(count->cpu_counts);

	if (!hlist_unhashed(&here->node))
		update(here, false);
}

void rawpmu_count_load(struct rawpmu_counted *thread)
{
	if (thread->rdpmc)
		rawpmu_arch_rdpmc_allow();
	start(thread->count, thread, this_cpu_ptr(&counting_task));
}

void rawpmu_count_unload(void)
{
	struct rawpmu_cpu_counts *here;
	struct hlist_node *next;

	hlist_for_each_entry_safe(here, next, this_cpu_ptr(&counting_task), node)
		stop(here);
	rawpmu_arch_rdpmc_forbid();
}

static void collect_list(struct hlist_head *list)
{
	struct rawpmu_cpu_counts *here;

	hlist_for_each_entry(here, list, node) {
		update(here, false);
		keep_collecting();
	}
}

/* It acts on the CPU that it runs on: the timer of a CPU that went offline fires on another. */
static enum hrtimer_restart collect_this_cpu(struct hrtimer *unused)
{
	collect_list(this_cpu_ptr(&counting_task));
	collect_list(this_cpu_ptr(&counting_cpu));
	return HRTIMER_NORESTART;
}

static void enter_cpu(void *arg)
{
	struct rawpmu_count *count = arg;

	if (count->flags & RAWPMU_COUNT_PER_CPU &&
	    cpumask_test_cpu(smp_processor_id(), count->cpus) &&
	    hlist_unhashed(&this_cpu_ptr(count->cpu_counts)->node))
		start(count, NULL, this_cpu_ptr(&counting_cpu));
}

static void leave_cpu(void *arg)
{
	struct rawpmu_count *count = arg;
	const struct rawpmu_schedule *schedule = rawpmu_schedule_of(count, smp_processor_id());
	struct rawpmu_cpu_counts *here = this_cpu_ptr(count->cpu_counts);

	if (!cpumask_test_cpu(smp_processor_id(), count->cpus))
		return;
	if (count->flags & RAWPMU_COUNT_PER_CPU && !hlist_unhashed(&here->node))
		stop(here);

	/* Another context's thread may be using the same counters just now. */
	rawpmu_sched_unload();
	if (schedule)
		rawpmu_arch_counters_wipe(schedule->units);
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

static void stop_if_miscounting(void *arg)
{
	const struct rawpmu_schedule *schedule = rawpmu_schedule_of(arg, smp_processor_id());

	/* Starting again then programs nothing, and flags the counts as disturbed. */
	if (schedule && miscounts_here(arg, schedule)) {
		leave_cpu(arg);
		enter_cpu(arg);
	}
}

static int cpu_came_online(unsigned int cpu)
{
	struct rawpmu_count *count;

	/* First, or the SMT sibling's events could show up in what we count here. */
	list_for_each_entry(count, &all_counts, node)
		on_each_cpu_mask(topology_sibling_cpumask(cpu), stop_if_miscounting, count, true);

	/* It may still be pending on the CPU that took it over. */
	hrtimer_cancel(this_cpu_ptr(&collect_timer));
	for_all_counts_here(enter_cpu);
	return 0;
}

static int cpu_going_offline(unsigned int cpu)
{
	for_all_counts_here(leave_cpu);

	/* No state for RDPMC may outlast the CPU or the module, whose exit also comes here. */
	local_irq_disable();
	rawpmu_arch_rdpmc_forbid();
	local_irq_enable();
	return 0;
}

static void suspend(void)
{
	for_all_counts_here(leave_cpu);
	rawpmu_sched_unload();
}

static void resume(void)
{
	for_all_counts_here(enter_cpu);
	rawpmu_sched_load();
}

/* The next kernel would take a running counter for the firmware's. */
static void reboot(void)
{
	struct rawpmu_count *count;

	WRITE_ONCE(rebooting, true);
	cpus_read_lock();
	list_for_each_entry(count, &all_counts, node)
		on_each_cpu_mask(count->cpus, leave_cpu, count, true);
	cpus_read_unlock();
}

static struct rawpmu_cpu_hooks cpu_hooks = {
	.name = "rawpmu/count:online",
	.online = cpu_came_online,
	.offline = cpu_going_offline,
	.suspend = suspend,
	.resume = resume,
	.reboot = reboot,
};

/* After rawpmu_arch_counters_init(), so that a new CPU is examined before we hear of it. */
int __init rawpmu_count_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_setup(per_cpu_ptr(&collect_timer, cpu), collect_this_cpu, CLOCK_MONOTONIC,
			      COLLECT_MODE);
	return rawpmu_cpu_hooks_register(&cpu_hooks);
}

void rawpmu_count_exit(void)
{
	int cpu;

	rawpmu_cpu_hooks_unregister(&cpu_hooks);
	for_each_possible_cpu(cpu)
		hrtimer_cancel(per_cpu_ptr(&collect_timer, cpu));
}
