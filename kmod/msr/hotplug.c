// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU that goes offline, to sleep or on to the next kernel may or may not be reset.
 * So its registers are restored first, and the changes come back when it does.
 *
 * A register with no unit may be one and the same on several CPUs, which are called
 * siblings here. Nothing says whether it is, so each step below is right either way.
 */
#include <linux/smp.h>

#include "hotplug.h"
#include "saved.h"

static void note_value(void *data)
{
	struct rawpmu_saved_msr *saved = data;

	if (rawpmu_arch_msr_read(saved->reg.canonical, &saved->last_seen))
		saved->last_seen = saved->value;
}

static void write_noted(void *data)
{
	struct rawpmu_saved_msr *saved = data;

	rawpmu_saved_update(&saved->reg, saved->bits, saved->last_seen);
}

static void put_back(void *data)
{
	struct rawpmu_saved_msr *saved = data;

	rawpmu_saved_put_back(&saved->reg, saved->bits, saved->original);
}

static void note_original(void *data)
{
	struct rawpmu_saved_msr *saved = data;
	u64 now;

	if (!rawpmu_arch_msr_read(saved->reg.canonical, &now))
		WRITE_ONCE(saved->original, now);
}

/* Before any is restored, since a counter's control says whether perf is using it. */
static void note_all(void)
{
	struct rawpmu_saved_msr *saved;

	list_for_each_entry(saved, this_cpu_ptr(&rawpmu_saved_msrs), on_cpu) {
		saved->taken_by_perf = rawpmu_saved_taken_by_perf(saved);
		note_value(saved);
	}
}

static void put_all_back(void)
{
	struct rawpmu_saved_msr *saved;

	list_for_each_entry_reverse(saved, this_cpu_ptr(&rawpmu_saved_msrs), on_cpu) {
		if (!saved->taken_by_perf)
			put_back(saved);
	}
}

static void write_all_noted(void)
{
	struct rawpmu_saved_msr *saved;

	list_for_each_entry(saved, this_cpu_ptr(&rawpmu_saved_msrs), on_cpu) {
		if (!saved->taken_by_perf)
			write_noted(saved);
	}
}

static bool may_be_same(const struct rawpmu_saved_msr *ours, const struct rawpmu_saved_msr *other)
{
	return !ours->reg.unit && other != ours && other->reg.canonical == ours->reg.canonical &&
	       rawpmu_arch_msr_may_share(&ours->reg, ours->cpu, other->cpu);
}

/* Runs @act for each sibling of this CPU's registers, there. The hotplug lock guards the lists. */
static void on_siblings(smp_call_func_t act, bool only_newer)
{
	struct rawpmu_saved_msr *saved, *other;

	list_for_each_entry(saved, this_cpu_ptr(&rawpmu_saved_msrs), on_cpu) {
		list_for_each_entry(other, &saved->ctx->saved_msrs, in_context) {
			if (may_be_same(saved, other) &&
			    (!only_newer || other->stamp > saved->stamp))
				smp_call_function_single(other->cpu, act, other, true);
		}
	}
}

/*
 * The original that one sibling saved may be what another had written. That is only
 * right while all can be restored, newest first. So do that now, while this CPU is
 * still here, and learn what was there before any of them. Refusing to go offline
 * would be simpler, but would also refuse to suspend.
 */
static void find_true_original(struct rawpmu_saved_msr *saved)
{
	struct rawpmu_saved_msr *other;
	bool has_sibling = false;

	list_for_each_entry_reverse(other, &saved->ctx->saved_msrs, in_context) {
		has_sibling |= may_be_same(saved, other);
		if (other == saved || may_be_same(saved, other))
			smp_call_function_single(other->cpu, put_back, other, true);
	}
	if (has_sibling)
		note_original(saved);
}

static int cpu_going_offline(unsigned int cpu)
{
	struct rawpmu_saved_msr *saved;

	on_siblings(note_value, false);
	local_irq_disable();
	note_all();
	local_irq_enable();

	list_for_each_entry(saved, this_cpu_ptr(&rawpmu_saved_msrs), on_cpu) {
		if (!saved->reg.unit)
			find_true_original(saved);
	}
	on_siblings(note_original, false);

	local_irq_disable();
	put_all_back();
	local_irq_enable();
	on_siblings(write_noted, false);
	return 0;
}

static int cpu_came_online(unsigned int cpu)
{
	on_siblings(note_value, true);
	local_irq_disable();
	write_all_noted();
	local_irq_enable();
	on_siblings(write_noted, true);
	return 0;
}

/* The other CPUs are offline by now. */
static void suspend(void)
{
	note_all();
	put_all_back();
}

/* The next kernel could not tell what to undo. */
static void reboot(void)
{
	struct rawpmu_context *ctx;

	list_for_each_entry(ctx, &rawpmu_contexts, node)
		rawpmu_saved_restore(NULL, ctx);
}

struct rawpmu_cpu_hooks rawpmu_msr_cpu_hooks = {
	.name = "rawpmu/msr:online",
	.online = cpu_came_online,
	.offline = cpu_going_offline,
	.suspend = suspend,
	.resume = write_all_noted,
	.reboot = reboot,
};
