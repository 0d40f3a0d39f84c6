/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeping SIGTRAP ignored for a program that ignores it. */
#ifndef STEP_SIGTRAP_H
#define STEP_SIGTRAP_H

#include "thread/thread.h"

void step_set_trap_ignored(pid_t pid, bool ignored);
void step_read_trap_action(const struct step_thread *thread);
/* For a call that sets a signal's action. */
bool step_ignores_trap(const struct step_thread *thread, const struct rawpmu_syscall *call);
void step_sigaction_entered(struct step_thread *thread);
void step_sigaction_left(struct step_thread *thread);
void step_restore_trap_action(struct step_thread *thread, bool at_entry);

#endif /* STEP_SIGTRAP_H */
