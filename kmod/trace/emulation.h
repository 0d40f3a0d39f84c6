/* SPDX-License-Identifier: GPL-2.0 */
/* The branches that the kernel takes for a thread, at uprobes and vsyscalls. */
#ifndef RAWPMU_TRACE_EMULATION_H
#define RAWPMU_TRACE_EMULATION_H

#include "trace.h"

extern const struct rawpmu_trap_handlers rawpmu_emulation_traps;

/* At the exit of the syscall that a return probe's trampoline makes. Interrupts are off. */
void rawpmu_emulation_uretprobe(struct rawpmu_traced *traced, struct pt_regs *regs);

/* In task work: adds to the history the branch, if any, that the kernel took after a trap. */
void rawpmu_emulation_task_work(struct rawpmu_traced *traced);

#endif
