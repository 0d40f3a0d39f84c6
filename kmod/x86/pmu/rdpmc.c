// SPDX-License-Identifier: GPL-2.0
/*
 * CR4.PCE for one task at a time. The kernel recomputes that bit whenever it
 * changes address space, as it does even to patch its own text, so we set it
 * last thing before each return to user mode.
 */
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/user-return-notifier.h>

#include "arch.h"
#include "x86/compat/cr4.h"

struct permission {
	struct user_return_notifier notifier;
	bool registered;
	bool allowed;
	bool bit_is_ours;
};

static DEFINE_PER_CPU(struct permission, permissions);

/*
 * KVM adds to this CPU's user-return notifiers with interrupts on, so an interrupt
 * must leave that list alone while a vCPU is loaded. Its preempt notifier shows it.
 */
static bool may_change_notifiers(void)
{
	return !in_hardirq() || hlist_empty(&current->preempt_notifiers);
}

static void set_pce(struct permission *permission)
{
	if (rawpmu_cr4_read() & X86_CR4_PCE)
		return;
	rawpmu_cr4_update(X86_CR4_PCE, 0);
	permission->bit_is_ours = true;
}

static void returning_to_user(struct user_return_notifier *notifier)
{
	struct permission *permission = container_of(notifier, struct permission, notifier);

	if (permission->allowed)
		set_pce(permission);
	else
		rawpmu_arch_rdpmc_forbid();
}

void rawpmu_arch_rdpmc_allow(void)
{
	struct permission *permission = this_cpu_ptr(&permissions);

	permission->allowed = true;
	if (permission->registered)
		return;
	if (!may_change_notifiers()) {
		/* The task's next switch-in registers. */
		set_pce(permission);
		return;
	}
	permission->notifier.on_user_return = returning_to_user;
	user_return_notifier_register(&permission->notifier);
	permission->registered = true;
}

void rawpmu_arch_rdpmc_forbid(void)
{
	struct permission *permission = this_cpu_ptr(&permissions);

	if (permission->bit_is_ours)
		rawpmu_cr4_update(0, X86_CR4_PCE);
	permission->allowed = false;
	permission->bit_is_ours = false;

	if (permission->registered && may_change_notifiers()) {
		user_return_notifier_unregister(&permission->notifier);
		permission->registered = false;
	}
}
