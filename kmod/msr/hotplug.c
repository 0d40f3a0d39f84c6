// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU goes offline, to sleep or on to the next kernel as we found it, since it
 * may or may not be reset. When it comes back, so do the changes.
 */
#include <linux/cpu.h>
#include <linux/reboot.h>

#include "compat/syscore.h"
#include "core/context.h"
#include "saved.h"

static enum cpuhp_state hotplug_state;

static void note_value(void *data)
{
	struct rawpmu_held *held = data;

	if (rawpmu_register_read(held->reg.home, &held->parked))
		held->parked = held->value;
}

static void write_noted(void *data)
{
	struct rawpmu_held *held = data;

	rawpmu_held_update(&held->reg, held->bits, held->parked);
}

static void put_back(void *data)
{
	struct rawpmu_held *held = data;

	rawpmu_held_put_back(&held->reg, held->bits, held->original);
}

static void note_original(void *data)
{
	struct rawpmu_held *held = data;
	u64 now;

	if (!rawpmu_register_read(held->reg.home, &now))
		WRITE_ONCE(held->original, now);
}

/* Before any is put back: whose a counter is depends on its control. */
static void note_all(void)
{
	struct rawpmu_held *held;

	list_for_each_entry(held, this_cpu_ptr(&rawpmu_held_lists), on_cpu) {
		held->lost = rawpmu_held_lost(held);
		note_value(held);
	}
}

static void put_all_back(void)
{
	struct rawpmu_held *held;

	list_for_each_entry_reverse(held, this_cpu_ptr(&rawpmu_held_lists), on_cpu) {
		if (!held->lost)
			put_back(held);
	}
}

static void unpark(void)
{
	struct rawpmu_held *held;

	list_for_each_entry(held, this_cpu_ptr(&rawpmu_held_lists), on_cpu) {
		if (!held->lost)
			write_noted(held);
	}
}

/*
 * Twins are the same address on online CPUs that may share it. Nothing says whether
 * they do, so every step below is right either way.
 */
static bool are_twins(const struct rawpmu_held *ours, const struct rawpmu_held *other)
{
	return !ours->reg.unit && other != ours && other->reg.home == ours->reg.home &&
	       rawpmu_register_may_share(&ours->reg, ours->cpu, other->cpu);
}

/* Runs @act on the CPU of each twin of this CPU's registers. Hotplug keeps the lists still. */
static void for_twins(smp_call_func_t act, bool only_newer)
{
	struct rawpmu_held *held, *other;

	list_for_each_entry(held, this_cpu_ptr(&rawpmu_held_lists), on_cpu) {
		list_for_each_entry(other, &held->ctx->held_msrs, in_context) {
			if (are_twins(held, other) && (!only_newer || other->stamp > held->stamp))
				smp_call_function_single(other->cpu, act, other, true);
		}
	}
}

/*
 * One twin's original may be another's write, which holds only while all can be
 * put back in order. So do that now, and learn what was there before any of them.
 */
static void untangle(struct rawpmu_held *held)
{
	struct rawpmu_held *other;
	bool has_twin = false;

	list_for_each_entry_reverse(other, &held->ctx->held_msrs, in_context) {
		has_twin |= are_twins(held, other);
		if (other == held || are_twins(held, other))
			smp_call_function_single(other->cpu, put_back, other, true);
	}
	if (has_twin)
		note_original(held);
}

static int cpu_goes(unsigned int cpu)
{
	struct rawpmu_held *held;

	for_twins(note_value, false);
	local_irq_disable();
	note_all();
	local_irq_enable();

	list_for_each_entry(held, this_cpu_ptr(&rawpmu_held_lists), on_cpu) {
		if (!held->reg.unit)
			untangle(held);
	}
	for_twins(note_original, false);

	local_irq_disable();
	put_all_back();
	local_irq_enable();
	for_twins(write_noted, false);
	return 0;
}

static int cpu_comes(unsigned int cpu)
{
	for_twins(note_value, true);
	local_irq_disable();
	unpark();
	local_irq_enable();
	for_twins(write_noted, true);
	return 0;
}

/* The boot CPU sleeps without going offline. */
static int boot_cpu_sleeps(RAWPMU_SYSCORE_ARGS)
{
	note_all();
	put_all_back();
	return 0;
}

static void boot_cpu_wakes(RAWPMU_SYSCORE_ARGS)
{
	unpark();
}

RAWPMU_DEFINE_SYSCORE(boot_cpu_sleep, boot_cpu_sleeps, boot_cpu_wakes);

/* kexec resets nothing, and the next kernel could not tell what to undo. */
static int restore_all(struct notifier_block *block, unsigned long action, void *command)
{
	struct rawpmu_context *ctx;

	mutex_lock(&rawpmu_control_lock);
	list_for_each_entry(ctx, &rawpmu_contexts, node)
		rawpmu_held_restore(ctx);
	mutex_unlock(&rawpmu_control_lock);
	return NOTIFY_DONE;
}

static struct notifier_block reboot_notifier = { .notifier_call = restore_all };

int __init rawpmu_park_init(void)
{
	int state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "rawpmu/msr:online", cpu_comes,
					      cpu_goes);

	if (state < 0)
		return state;
	hotplug_state = state;
	register_syscore(&boot_cpu_sleep);
	register_reboot_notifier(&reboot_notifier);
	return 0;
}

void rawpmu_park_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_syscore(&boot_cpu_sleep);
	cpuhp_remove_state_nocalls(hotplug_state);
}
