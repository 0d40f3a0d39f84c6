/* SPDX-License-Identifier: GPL-2.0 */
/* One set of hooks for a CPU that comes and goes: by hotplug, by suspend and by reboot. */
#ifndef RAWPMU_CORE_CPU_H
#define RAWPMU_CORE_CPU_H

#include <linux/cpuhotplug.h>
#include <linux/list.h>

/**
 * struct rawpmu_cpu_hooks - how a subsystem leaves a CPU's registers, and returns to them
 * @name: of its hotplug state
 * @online: runs on a CPU that has come online
 * @offline: runs on a CPU that is going offline, and on every CPU at unregistering
 * @suspend: runs on the boot CPU, which sleeps without going offline. Interrupts are off.
 * @resume: runs there when it wakes
 * @reboot: restores every CPU, under rawpmu_control_lock. kexec resets no register.
 * @node: private
 * @state: private
 */
struct rawpmu_cpu_hooks {
	const char *name;
	int (*online)(unsigned int cpu);
	int (*offline)(unsigned int cpu);
	void (*suspend)(void);
	void (*resume)(void);
	void (*reboot)(void);
	struct list_head node;
	enum cpuhp_state state;
};

/* Only while the module is being loaded or unloaded. */
int rawpmu_cpu_hooks_register(struct rawpmu_cpu_hooks *hooks);
void rawpmu_cpu_hooks_unregister(struct rawpmu_cpu_hooks *hooks);

#endif
