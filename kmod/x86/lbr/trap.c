// SPDX-License-Identifier: GPL-2.0
/*
 * The traps that concern a recorder. A debug trap turns Intel's recorders off, and
 * the kernel does not turn them on again. At a breakpoint, which may be a uprobe,
 * and at a call into the vsyscall page, the kernel may take a branch for the task.
 */
#include <linux/kdebug.h>
#include <linux/notifier.h>
#include <linux/perf_event.h>
#include <linux/sched/task_stack.h>

#include "core/tracepoint.h"
#include "lbr.h"

static const struct rawpmu_trap_handlers *handlers;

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
			rawpmu_lbr_resume();
		handlers->stepped();
	} else if (cause == DIE_INT3 && user_mode(args->regs)) {
		handlers->breakpoint(args->regs->ip - RAWPMU_BREAKPOINT_ADVANCE);
	}
	return NOTIFY_DONE;
}

static struct notifier_block notifier = {
	.notifier_call = trapped,
	/* Ahead of uprobes and kgdb, which end the chain. */
	.priority = INT_MAX,
};

static void __maybe_unused probe_vsyscall(void *data, int nr)
{
	unsigned long flags;

	local_irq_save(flags);
	handlers->breakpoint(KSTK_EIP(current));
	local_irq_restore(flags);
}

static struct rawpmu_probe probes[] = {
#ifdef CONFIG_X86_VSYSCALL_EMULATION
	/* Its header is private to the kernel, so the prototype cannot be checked. */
	{ "emulate_vsyscall", probe_vsyscall },
#endif
	{}
};

int rawpmu_arch_watch_traps(const struct rawpmu_trap_handlers *new_handlers)
{
	int err;

	handlers = new_handlers;
	err = rawpmu_probes_register(probes);
	if (err)
		return err;
	err = register_die_notifier(&notifier);
	if (err)
		rawpmu_probes_unregister(probes);
	return err;
}

void rawpmu_arch_unwatch_traps(void)
{
	unregister_die_notifier(&notifier);
	rawpmu_probes_unregister(probes);
}
