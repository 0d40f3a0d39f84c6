// SPDX-License-Identifier: GPL-2.0
/*
 * Debug and breakpoint traps. #DB turns Intel's recorders off, and the kernel
 * does not turn them on again. An INT3 may be a uprobe.
 */
#include <linux/kdebug.h>
#include <linux/notifier.h>
#include <linux/perf_event.h>

#include "recorder.h"
#include "trace/emulation.h"
#include "trap.h"

/*
 * The hit of a breakpoint that is not ptrace's reaches no notifier. With one
 * armed, the recorder may have been off since before this trap.
 */
static bool every_trap_is_seen(void)
{
	int i, unseen = hweight_long(__this_cpu_read(cpu_dr7) & DR_GLOBAL_ENABLE_MASK);

	for (i = 0; i < HBP_NUM; i++) {
		const struct perf_event *breakpoint = current->thread.ptrace_bps[i];

		if (breakpoint && !breakpoint->attr.disabled)
			unseen--;
	}
	return unseen <= 0;
}

/* From user mode this runs with interrupts off. From the kernel it is like an NMI. */
static int trapped(struct notifier_block *block, unsigned long cause, void *data)
{
	const struct die_args *args = data;

	if (cause == DIE_DEBUG && user_mode(args->regs)) {
		if (every_trap_is_seen())
			rawpmu_recorder_resume();
		rawpmu_uprobe_stepped();
	} else if (cause == DIE_INT3 && user_mode(args->regs)) {
		rawpmu_uprobe_trapped(args->regs->ip - 1);
	}
	return NOTIFY_DONE;
}

static struct notifier_block notifier = {
	.notifier_call = trapped,
	/* Ahead of uprobes and kgdb, which end the chain. */
	.priority = INT_MAX,
};

int rawpmu_debug_trap_hook(void)
{
	return register_die_notifier(&notifier);
}

void rawpmu_debug_trap_unhook(void)
{
	unregister_die_notifier(&notifier);
}
