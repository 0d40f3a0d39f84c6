/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_PROBES_H
#define RAWPMU_PROBES_H

#include <linux/binfmts.h>
#include <linux/sched/signal.h>

#include "compat/tracepoints.h"

int rawpmu_probes_init(void);

/*
 * The probes are registered only while held, and those that slow every syscall
 * only while held for @tracing. Both need rawpmu_control_lock.
 */
int rawpmu_probes_get(bool tracing);
void rawpmu_probes_put(bool tracing);

void rawpmu_probe_switch(void *data, bool preempt, struct task_struct *prev,
			 struct task_struct *next, unsigned int prev_state);
void rawpmu_probe_fork(void *data, struct task_struct *creator, struct task_struct *child);
RAWPMU_NEWTASK_PROBE(rawpmu_probe_newtask);
void rawpmu_probe_exec(void *data, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *bprm);
RAWPMU_EXIT_PROBE(rawpmu_probe_exit);
void rawpmu_probe_sys_enter(void *data, struct pt_regs *regs, long nr);
void rawpmu_probe_sys_exit(void *data, struct pt_regs *regs, long ret);
void rawpmu_probe_vsyscall(void *data, int nr);
void rawpmu_probe_signal(void *data, int signo, struct kernel_siginfo *info,
			 struct k_sigaction *action);

#endif
