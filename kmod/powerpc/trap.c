// SPDX-License-Identifier: GPL-2.0
/* The traps that concern the recorder. At a uprobe, the kernel may take a branch for the task. */
#include <linux/kdebug.h>
#include <linux/notifier.h>

#include "arch.h"

static const struct rawpmu_trap_handlers *handlers;

static int trapped(struct notifier_block *block, unsigned long cause, void *data)
{
	const struct die_args *args = data;
	unsigned long flags;

	if ((cause != DIE_BPT && cause != DIE_SSTEP) || !user_mode(args->regs))
		return NOTIFY_DONE;
	local_irq_save(flags);
	if (cause == DIE_BPT)
		handlers->breakpoint(instruction_pointer(args->regs));
	else
		handlers->stepped();
	local_irq_restore(flags);
	return NOTIFY_DONE;
}

static struct notifier_block notifier = {
	.notifier_call = trapped,
	/* Ahead of uprobes, which end the chain. */
	.priority = INT_MAX,
};

int rawpmu_arch_watch_traps(const struct rawpmu_trap_handlers *new_handlers)
{
	handlers = new_handlers;
	return register_die_notifier(&notifier);
}

void rawpmu_arch_unwatch_traps(void)
{
	unregister_die_notifier(&notifier);
}
