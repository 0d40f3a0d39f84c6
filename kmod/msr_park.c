// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU goes offline, to sleep or on to the next kernel as we found it, since it
 * may or may not be reset. When it comes back, so do the changes.
 */
#include <linux/cpu.h>
#include <linux/reboot.h>

#include "compat/syscore.h"
#include "context.h"
#include "msr_held.h"

static enum cpuhp_state hotplug_state;

static void park(void)
{
	struct list_head *list = this_cpu_ptr(&rawpmu_held_lists);
	struct rawpmu_held *held;

	/* Before any is put back: whose a counter is depends on its control. */
	list_for_each_entry(held, list, on_cpu) {
		held->lost = rawpmu_held_lost(held);
		if (rawpmu_register_read(held->reg.home, &held->parked))
			held->parked = held->value;
	}
	list_for_each_entry_reverse(held, list, on_cpu) {
		if (!held->lost)
			rawpmu_held_put_back(&held->reg, held->bits, held->original);
	}
}

/* A later write found the twin's value, and the twin can no longer be put back after it. */
static void inherit_original(struct rawpmu_held *held, const struct rawpmu_held *twin)
{
	if (twin->serial < held->serial)
		WRITE_ONCE(held->original,
			   (held->original & ~twin->bits) | (twin->original & twin->bits));
}

/*
 * A shared register can change while this CPU is away: a twin is put back as its
 * CPU goes too, or is written. Returns whether it holds such a newer write.
 */
static bool catch_up(struct rawpmu_held *held)
{
	unsigned int cpu;
	u64 now;

	if (held->reg.unit || rawpmu_register_read(held->reg.home, &now) ||
	    !((now ^ held->original) & held->bits))
		return false;

	for_each_cpu_andnot(cpu, cpu_possible_mask, cpu_online_mask) {
		const struct rawpmu_held *twin = rawpmu_held_find(cpu, held->reg.home);

		if (twin && !((now ^ twin->original) & twin->bits))
			inherit_original(held, twin);
	}
	for_each_cpu(cpu, rawpmu_register_sharers(held->cpu, &held->reg)) {
		const struct rawpmu_held *twin = rawpmu_held_find(cpu, held->reg.home);

		if (twin && twin != held && !(held->bits & ~twin->bits) &&
		    !((now ^ twin->value) & twin->bits))
			return true;
	}
	return false;
}

static void unpark(void)
{
	struct rawpmu_held *held;

	list_for_each_entry(held, this_cpu_ptr(&rawpmu_held_lists), on_cpu) {
		if (!held->lost && !catch_up(held))
			rawpmu_held_update(&held->reg, held->bits, held->parked);
	}
}

/* Each CPU found the other's write. It is the only sign if @held wrote the original back. */
static bool saw_each_other(const struct rawpmu_held *held, const struct rawpmu_held *twin)
{
	return (twin->parked ^ twin->value) & twin->bits &&
	       !((twin->parked ^ held->value) & held->bits) &&
	       !((held->original ^ twin->value) & twin->bits);
}

/* What was parked on @cpu, if it proves to be one register with @held. */
static const struct rawpmu_held *parked_twin(const struct rawpmu_held *held, unsigned int cpu)
{
	const struct rawpmu_held *twin = rawpmu_held_find(cpu, held->reg.home);
	u64 now;

	if (!twin || held->reg.unit || rawpmu_register_read(held->reg.home, &now))
		return NULL;
	if (saw_each_other(held, twin))
		return twin;
	return (now ^ held->value) & held->bits && !((now ^ twin->original) & twin->bits) ?
	       twin : NULL;
}

static void inherit_originals(void *cpu)
{
	struct rawpmu_held *held;

	list_for_each_entry(held, this_cpu_ptr(&rawpmu_held_lists), on_cpu) {
		const struct rawpmu_held *twin = parked_twin(held, *(unsigned int *)cpu);

		if (twin)
			inherit_original(held, twin);
	}
}

static void rewrite_shared(void *cpu)
{
	struct rawpmu_held *held;

	list_for_each_entry(held, this_cpu_ptr(&rawpmu_held_lists), on_cpu) {
		if (parked_twin(held, *(unsigned int *)cpu))
			rawpmu_held_update(&held->reg, held->bits, held->value);
	}
}

static int cpu_goes(unsigned int cpu)
{
	if (list_empty(per_cpu_ptr(&rawpmu_held_lists, cpu)))
		return 0;

	local_irq_disable();
	park();
	local_irq_enable();

	/* Two rounds, or the first CPU to rewrite would hide the sharing from the rest. */
	smp_call_function(inherit_originals, &cpu, true);
	smp_call_function(rewrite_shared, &cpu, true);
	return 0;
}

static int cpu_comes(unsigned int cpu)
{
	local_irq_disable();
	unpark();
	local_irq_enable();
	return 0;
}

/* The boot CPU sleeps without going offline. */
static int boot_cpu_sleeps(RAWPMU_SYSCORE_ARGS)
{
	park();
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
