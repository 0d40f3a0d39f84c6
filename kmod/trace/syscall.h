/* SPDX-License-Identifier: GPL-2.0 */
/* The probes on the entry and exit of every task's syscalls. */
#ifndef RAWPMU_TRACE_SYSCALL_H
#define RAWPMU_TRACE_SYSCALL_H

struct pt_regs;

void rawpmu_probe_sys_enter(void *data, struct pt_regs *regs, long nr);
void rawpmu_probe_sys_exit(void *data, struct pt_regs *regs, long ret);

#endif
