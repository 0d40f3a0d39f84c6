/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_UPROBE_H
#define RAWPMU_UPROBE_H

struct pt_regs;
struct rawpmu_thread;

/* The current task has hit a breakpoint instruction at @address. Interrupts are off. */
void rawpmu_uprobe_trapped(unsigned long address);

/* The current task has made a single step, perhaps through a probed instruction's copy. */
void rawpmu_uprobe_stepped(void);

/* At the exit of the syscall that a return probe's trampoline makes. Interrupts are off. */
void rawpmu_uprobe_returning(struct rawpmu_thread *thread, struct pt_regs *regs);

/* In task work: adds to the history the branch, if any, that the kernel took there. */
void rawpmu_uprobe_catch_up(struct rawpmu_thread *thread);

#endif
