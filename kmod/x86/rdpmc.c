// SPDX-License-Identifier: GPL-2.0
/*
 * CR4.PCE for one task at a time. The kernel recomputes that bit whenever it
 * changes address space, as it does even to patch its own text, so we set it
 * last thing before each return to user mode.
 */
#include <linux/percpu.h>
#include <linux/user-return-notifier.h>

#include "compat/cr4.h"
#include "counter.h"

struct permission {
	struct user_return_notifier notifier;
	bool allowed;
	bool bit_is_ours;
};

static DEFINE_PER_CPU(struct permission, permissions);

static void returning_to_user(struct user_return_notifier *notifier)
{
	if (rawpmu_cr4_read() & X86_CR4_PCE)
		return;
	rawpmu_cr4_update(X86_CR4_PCE, 0);
	container_of(notifier, struct permission, notifier)->bit_is_ours = true;
}

void rawpmu_rdpmc_allow(void)
{
	struct permission *permission = this_cpu_ptr(&permissions);

	if (permission->allowed)
		return;
	permission->allowed = true;
	permission->notifier.on_user_return = returning_to_user;
	user_return_notifier_register(&permission->notifier);
}

void rawpmu_rdpmc_forbid(void)
{
	struct permission *permission = this_cpu_ptr(&permissions);

	if (!permission->allowed)
		return;
	user_return_notifier_unregister(&permission->notifier);
	if (permission->bit_is_ours)
		rawpmu_cr4_update(0, X86_CR4_PCE);
	permission->allowed = false;
	permission->bit_is_ours = false;
}
