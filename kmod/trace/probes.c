// SPDX-License-Identifier: GPL-2.0
/* Hooking into syscalls, signals and traps, for as long as a context traces threads. */
#include <linux/sched/signal.h>
#include <trace/events/signal.h>
#include <trace/events/syscalls.h>

#include "arguments.h"
#include "core/tracepoint.h"
#include "emulation.h"
#include "probes.h"
#include "signal.h"
#include "syscall.h"

static struct rawpmu_probe probes[] = {
	RAWPMU_PROBE(sys_enter, rawpmu_probe_sys_enter),
	RAWPMU_PROBE(sys_exit, rawpmu_probe_sys_exit),
	RAWPMU_PROBE(signal_deliver, rawpmu_probe_signal),
	{}
};

static unsigned int users;

static int register_all(void)
{
	int err = rawpmu_arguments_alloc();

	if (err)
		return err;
	err = rawpmu_arch_watch_traps(&rawpmu_emulation_traps);
	if (err)
		goto free;
	err = rawpmu_probes_register(probes);
	if (!err)
		return 0;

	rawpmu_arch_unwatch_traps();
free:
	rawpmu_arguments_free();
	return err;
}

int rawpmu_trace_probes_get(void)
{
	int err = users ? 0 : register_all();

	if (!err)
		users++;
	return err;
}

void rawpmu_trace_probes_put(void)
{
	if (--users)
		return;
	rawpmu_probes_unregister(probes);
	rawpmu_arch_unwatch_traps();
	rawpmu_arguments_free();
}
