// SPDX-License-Identifier: GPL-2.0
/* Passing hotplug, suspend and reboot on to the subsystems that have changed registers. */
#include <linux/reboot.h>

#include "compat/syscore.h"
#include "control.h"
#include "cpu.h"

/* Changed under rawpmu_control_lock. Suspend reads it while every task is frozen. */
static LIST_HEAD(all_hooks);

static int suspend(RAWPMU_SYSCORE_ARGS)
{
	const struct rawpmu_cpu_hooks *hooks;

	list_for_each_entry_reverse(hooks, &all_hooks, node)
		hooks->suspend();
	return 0;
}

static void resume(RAWPMU_SYSCORE_ARGS)
{
	const struct rawpmu_cpu_hooks *hooks;

	list_for_each_entry(hooks, &all_hooks, node)
		hooks->resume();
}

RAWPMU_DEFINE_SYSCORE(syscore, suspend, resume);

static int reboot(struct notifier_block *block, unsigned long action, void *command)
{
	const struct rawpmu_cpu_hooks *hooks;

	mutex_lock(&rawpmu_control_lock);
	list_for_each_entry(hooks, &all_hooks, node)
		hooks->reboot();
	mutex_unlock(&rawpmu_control_lock);
	return NOTIFY_DONE;
}

static struct notifier_block reboot_notifier = { .notifier_call = reboot };

int __init rawpmu_cpu_hooks_register(struct rawpmu_cpu_hooks *hooks)
{
	int state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, hooks->name, hooks->online,
					      hooks->offline);

	if (state < 0)
		return state;
	hooks->state = state;
	if (list_empty(&all_hooks)) {
		register_syscore(&syscore);
		register_reboot_notifier(&reboot_notifier);
	}
	mutex_lock(&rawpmu_control_lock);
	list_add_tail(&hooks->node, &all_hooks);
	mutex_unlock(&rawpmu_control_lock);
	return 0;
}

void rawpmu_cpu_hooks_unregister(struct rawpmu_cpu_hooks *hooks)
{
	mutex_lock(&rawpmu_control_lock);
	list_del(&hooks->node);
	mutex_unlock(&rawpmu_control_lock);
	if (list_empty(&all_hooks)) {
		unregister_reboot_notifier(&reboot_notifier);
		unregister_syscore(&syscore);
	}
	cpuhp_remove_state(hooks->state);
}
