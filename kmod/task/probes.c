// SPDX-License-Identifier: GPL-2.0
/* Hooking into the kernel, for as long as a context follows threads. */
#include <linux/preempt.h>
#include <linux/tracepoint.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>
#include <trace/events/syscalls.h>
#include <trace/events/task.h>

#include "core/context.h"
#include "probes.h"
#include "x86/lbr/trap.h"

#if !defined(CONFIG_PREEMPT_NOTIFIERS) || !defined(CONFIG_TRACEPOINTS)
#error "rawpmu needs CONFIG_TRACEPOINTS and CONFIG_PREEMPT_NOTIFIERS (which CONFIG_KVM selects)"
#endif

struct probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

/* Registering by name checks no prototype, so the sizeof does. */
#define PROBE(event, handler) \
	{ #event, (void *)(handler) + 0 * sizeof((check_trace_callback_type_##event(handler), 0)) }

static struct probe probes[] = {
	PROBE(sched_switch, rawpmu_probe_switch),
	PROBE(sched_process_fork, rawpmu_probe_fork),
	PROBE(task_newtask, rawpmu_probe_newtask),
	PROBE(sched_process_exec, rawpmu_probe_exec),
	PROBE(sched_process_exit, rawpmu_probe_exit),
	PROBE(sys_enter, rawpmu_probe_sys_enter),
	PROBE(sys_exit, rawpmu_probe_sys_exit),
	PROBE(signal_deliver, rawpmu_probe_signal),
#ifdef CONFIG_X86_VSYSCALL_EMULATION
	/* Its header is private to the kernel. */
	{ "emulate_vsyscall", rawpmu_probe_vsyscall },
#endif
};

/* The rest of the table is for tracing only. */
#define NR_THREAD_PROBES	5

static unsigned int holders, tracers;

static void match_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(probes); i++) {
		if (!strcmp(tracepoint->name, probes[i].name))
			probes[i].tracepoint = tracepoint;
	}
}

int __init rawpmu_probes_init(void)
{
	int i;

	for_each_kernel_tracepoint(match_tracepoint, NULL);
	for (i = 0; i < ARRAY_SIZE(probes); i++) {
		if (!probes[i].tracepoint) {
			pr_err("this kernel lacks the tracepoint %s\n", probes[i].name);
			return -ENOENT;
		}
	}
	return 0;
}

static void unregister_probes(int first, int end)
{
	while (end-- > first)
		tracepoint_probe_unregister(probes[end].tracepoint, probes[end].function, NULL);
}

static int register_probes(int first, int end)
{
	int i, err;

	for (i = first; i < end; i++) {
		err = tracepoint_probe_register(probes[i].tracepoint, probes[i].function, NULL);
		if (err) {
			unregister_probes(first, i);
			return err;
		}
	}
	return 0;
}

/* Undoes all but the probes, once they are unregistered. */
static void finish_unhooking(void)
{
	/* Also outlasts any switch in which our preempt notifier is linked. */
	tracepoint_synchronize_unregister();
	rawpmu_debug_trap_unhook();
	preempt_notifier_dec();
}

static int hook(void)
{
	int err = rawpmu_debug_trap_hook();

	if (err)
		return err;
	preempt_notifier_inc();
	err = register_probes(0, NR_THREAD_PROBES);
	if (err)
		finish_unhooking();
	return err;
}

int rawpmu_probes_get(bool tracing)
{
	int err = holders ? 0 : hook();

	lockdep_assert_held(&rawpmu_control_lock);
	if (err)
		return err;
	holders++;

	if (tracing && !tracers)
		err = register_probes(NR_THREAD_PROBES, ARRAY_SIZE(probes));
	if (err)
		rawpmu_probes_put(false);
	else
		tracers += tracing;
	return err;
}

void rawpmu_probes_put(bool tracing)
{
	lockdep_assert_held(&rawpmu_control_lock);
	if (tracing && !--tracers)
		unregister_probes(NR_THREAD_PROBES, ARRAY_SIZE(probes));
	if (--holders)
		return;
	unregister_probes(0, NR_THREAD_PROBES);
	finish_unhooking();
}
