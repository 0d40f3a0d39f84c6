/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread's syscall stops. */
#ifndef STEP_SYSCALL_H
#define STEP_SYSCALL_H

#include "thread.h"

void step_syscall_entered(struct step_thread *thread, const struct __ptrace_syscall_info *info);
void step_syscall_left(struct step_thread *thread, int64_t result);
void step_identify_syscall(struct step_thread *thread, const struct rawpmu_syscall *call);
void step_syscall_abandoned(struct step_thread *thread);
bool step_is_creating(const struct step_thread *thread);

#endif /* STEP_SYSCALL_H */
