// SPDX-License-Identifier: GPL-2.0
/* What each CPU is counting, through context switches, hotplug and suspend. */
#include <linux/cpu.h>
#include <linux/sched/clock.h>

#include "compat/cgroup.h"
#include "compat/hrtimer.h"
#include "core/cpu.h"
#include "core/notice.h"
#include "cpu.h"
#include "free_running.h"
#include "task/sched.h"

/*
 * No counter raises an interrupt, so a timer reads each long before it can wrap. It
 * runs in a hard interrupt, which no real-time thread can hold off.
 */
#define COLLECT_PERIOD	ms_to_ktime(RAWPMU_COLLECT_MS)
#define COLLECT_MODE	HRTIMER_MODE_REL_PINNED_HARD

#define NOT_STARTED	RAWPMU_MAX_CORE_KINDS

/* Each CPU's struct rawpmu_cpu_counts: for its current task, for cgroups, and for all it runs. */
static DEFINE_PER_CPU(struct hlist_head, counting_task);
static DEFINE_PER_CPU(struct hlist_head, counting_cgroup);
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

/* The thread whose own totals grow, if any. */
static struct rawpmu_counted *thread_of(const struct rawpmu_cpu_counts *here)
{
	return here->set == here->count->sets[0] ? here->thread : NULL;
}

static void start_set(struct rawpmu_cpu_counts *here, const struct rawpmu_set *set)
{
	const struct rawpmu_schedule *schedule = rawpmu_schedule_of(set, smp_processor_id());
	const struct rawpmu_counted *thread;

	here->set = set;
	here->since_ns = local_clock();
	here->kind = NOT_STARTED;
	if (set->free)
		rawpmu_free_start(&here->free, set->free);
	if (!schedule || READ_ONCE(rebooting) || miscounts_here(here->count, schedule))
		return;
	here->kind = schedule - set->schedules;
	thread = thread_of(here);
	rawpmu_arch_counters_start(&here->running, schedule,
				   thread ? thread->totals : this_cpu_ptr(set->totals)->values);
}

static void notice_disturbed(const struct rawpmu_cpu_counts *here)
{
	struct rawpmu_mismatch cause = rawpmu_arch_counters_mismatch(&here->running);

	rawpmu_notice_register(RAWPMU_NOTICE_KIND_COUNT_DISTURBED, here->count->ctx,
			       smp_processor_id(), cause.msr, cause.ours, cause.found);
}

/* Adds to the totals, and returns the counts that cannot be trusted. */
static u32 read_counters(struct rawpmu_cpu_counts *here, bool stopping, u64 *totals,
			 u64 *thread_totals)
{
	const struct rawpmu_schedule *schedule;
	u32 disturbed;

	if (here->kind == NOT_STARTED)
		return here->set->scheduled;
	if (stopping)
		disturbed = rawpmu_arch_counters_stop(&here->running, totals, thread_totals);
	else
		disturbed = rawpmu_arch_counters_collect(&here->running, totals, thread_totals);
	schedule = &here->set->schedules[here->kind];
	return miscounts_here(here->count, schedule) ? schedule->counts : disturbed;
}

/* For a set that is running. */
static void update(struct rawpmu_cpu_counts *here, bool stopping)
{
	struct rawpmu_totals *totals = this_cpu_ptr(here->set->totals);
	struct rawpmu_counted *thread = thread_of(here);
	u64 *thread_totals = thread ? thread->totals : NULL;
	u32 disturbed;
	u64 elapsed;

	write_seqcount_begin(&here->seq);
	disturbed = read_counters(here, stopping, totals->values, thread_totals);
	if (unlikely(disturbed & ~totals->disturbed))
		notice_disturbed(here);
	if (here->set->free)
		disturbed |= rawpmu_free_collect(&here->free, here->set, totals->values,
						 thread_totals);
	elapsed = local_clock() - here->since_ns;
	here->since_ns += elapsed;
	totals->time_ns += elapsed;
	totals->disturbed |= disturbed;
	if (here->set->free & RAWPMU_FREE_ENERGY)
		rawpmu_free_add_time(&here->free, totals, elapsed);
	write_seqcount_end(&here->seq);

	if (!thread)
		return;
	thread->time_ns[here->kind] += elapsed;
	if (unlikely(disturbed)) {
		thread->disturbed |= disturbed;
		thread->newly_disturbed = true;
	}
}

static void stop_set(struct rawpmu_cpu_counts *here)
{
	if (!here->set)
		return;
	update(here, true);
	here->set = NULL;
}

/* For one that is in a list. */
static void run_selected(struct rawpmu_cpu_counts *here)
{
	const struct rawpmu_set *set = here->outside ? NULL : READ_ONCE(here->count->selected);

	if (set == here->set)
		return;
	stop_set(here);
	if (set)
		start_set(here, set);
}

static void start(struct rawpmu_count *count, struct rawpmu_counted *thread,
		  struct hlist_head *list)
{
	struct rawpmu_cpu_counts *here = this_cpu_ptr(count->cpu_counts);

	hlist_add_head(&here->node, list);
	here->count = count;
	here->thread = thread;
	if (thread)
		thread->running = true;
	keep_collecting();

	/* Either rawpmu_count_switch() sees us in the list, or we see its choice. */
	smp_mb();
	run_selected(here);
}

static void stop(struct rawpmu_cpu_counts *here)
{
	stop_set(here);
	hlist_del_init(&here->node);
	if (here->thread)
		here->thread->running = false;
}

void rawpmu_count_collect(struct rawpmu_count *count)
{
	struct rawpmu_cpu_counts *here = this_cpu_ptr(count->cpu_counts);

	if (here->set)
		update(here, false);
}

static bool is_listed(int cpu, void *arg)
{
	const struct rawpmu_count *count = arg;

	return !hlist_unhashed_lockless(&per_cpu_ptr(count->cpu_counts, cpu)->node);
}

static void switch_here(void *arg)
{
	struct rawpmu_count *count = arg;

	if (is_listed(smp_processor_id(), count))
		run_selected(this_cpu_ptr(count->cpu_counts));
}

void rawpmu_count_switch(struct rawpmu_count *count, struct rawpmu_set *set)
{
	/* Its barriers publish the set, and pair with the one in start(). */
	xchg(&count->selected, set);
	on_each_cpu_cond_mask(is_listed, switch_here, count, true, count->cpus);
}

void rawpmu_count_make_way(struct rawpmu_count *count)
{
	rawpmu_sched_unload();
	stop_set(this_cpu_ptr(count->cpu_counts));
}

void rawpmu_count_go_on(struct rawpmu_count *count)
{
	switch_here(count);
	rawpmu_sched_load();
}

static bool is_outside(const struct rawpmu_count *count, struct task_struct *task)
{
	bool outside;

	rcu_read_lock();
	outside = count->cgroup && !task_under_cgroup_hierarchy(task, count->cgroup);
	rcu_read_unlock();
	return outside;
}

/* The run queue may be locked, so this must not wake anybody. */
void rawpmu_count_follow_cgroups(struct task_struct *task)
{
	struct rawpmu_cpu_counts *here;

	hlist_for_each_entry(here, this_cpu_ptr(&counting_cgroup), node) {
		here->outside = is_outside(here->count, task);
		run_selected(here);
	}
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
		if (here->set)
			update(here, false);
		keep_collecting();
	}
}

/* It acts on the CPU that it runs on: the timer of a CPU that went offline fires on another. */
static enum hrtimer_restart collect_this_cpu(struct hrtimer *unused)
{
	collect_list(this_cpu_ptr(&counting_task));
	collect_list(this_cpu_ptr(&counting_cgroup));
	collect_list(this_cpu_ptr(&counting_cpu));
	return HRTIMER_NORESTART;
}

static void enter_cpu(void *arg)
{
	struct rawpmu_count *count = arg;
	unsigned int cpu = smp_processor_id();

	if (!(count->flags & RAWPMU_COUNT_PER_CPU) || !cpumask_test_cpu(cpu, count->cpus) ||
	    is_listed(cpu, count))
		return;
	this_cpu_ptr(count->cpu_counts)->outside = is_outside(count, current);
	start(count, NULL, count->cgroup ? this_cpu_ptr(&counting_cgroup) :
					   this_cpu_ptr(&counting_cpu));
}

static void leave_cpu(void *arg)
{
	struct rawpmu_count *count = arg;
	unsigned int cpu = smp_processor_id();
	int kind = rawpmu_arch_core_kind(cpu);

	if (!cpumask_test_cpu(cpu, count->cpus))
		return;
	if (count->flags & RAWPMU_COUNT_PER_CPU && is_listed(cpu, count))
		stop(this_cpu_ptr(count->cpu_counts));

	/* Another context's thread may be using the same counters just now. */
	rawpmu_sched_unload();
	if (kind >= 0 && count->units[kind])
		rawpmu_arch_counters_wipe(count->units[kind]);
	rawpmu_sched_load();
}

static void choose_reader_here(void *count)
{
	rawpmu_count_collect(count);
	rawpmu_free_choose_reader(count);
}

void rawpmu_count_choose_readers(struct rawpmu_count *count)
{
	if (count->free & RAWPMU_FREE_ENERGY)
		on_each_cpu_mask(count->cpus, choose_reader_here, count, true);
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
	struct rawpmu_count *count = arg;
	const struct rawpmu_set *set = this_cpu_ptr(count->cpu_counts)->set;
	const struct rawpmu_schedule *schedule;

	/* Starting again then programs nothing, and flags the counts as disturbed. */
	schedule = set ? rawpmu_schedule_of(set, smp_processor_id()) : NULL;
	if (schedule && miscounts_here(count, schedule)) {
		leave_cpu(count);
		enter_cpu(count);
	}
}

static void find_free_running(void *arg)
{
	struct rawpmu_count *count = arg;

	if (cpumask_test_cpu(smp_processor_id(), count->cpus))
		rawpmu_free_find(&this_cpu_ptr(count->cpu_counts)->free, count->free);
}

static void forget_free_running(void *arg)
{
	struct rawpmu_count *count = arg;

	this_cpu_ptr(count->cpu_counts)->free.found = 0;
}

static void choose_all_readers(void)
{
	struct rawpmu_count *count;

	list_for_each_entry(count, &all_counts, node)
		rawpmu_count_choose_readers(count);
}

static int cpu_came_online(unsigned int cpu)
{
	struct rawpmu_count *count;

	/* First, or the SMT sibling's events could show up in what we count here. */
	list_for_each_entry(count, &all_counts, node)
		on_each_cpu_mask(topology_sibling_cpumask(cpu), stop_if_miscounting, count, true);

	/* It may still be pending on the CPU that took it over. */
	hrtimer_cancel(this_cpu_ptr(&collect_timer));
	for_all_counts_here(find_free_running);
	choose_all_readers();
	for_all_counts_here(enter_cpu);
	return 0;
}

static int cpu_going_offline(unsigned int cpu)
{
	for_all_counts_here(leave_cpu);
	for_all_counts_here(forget_free_running);
	choose_all_readers();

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
