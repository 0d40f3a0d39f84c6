/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread's syscalls. */
#ifndef STEP_SYSCALL_H
#define STEP_SYSCALL_H

#include "thread/thread.h"

struct rawpmu_syscall step_call_at_entry(const struct __ptrace_syscall_info *info);
void step_syscall_entered(struct step_thread *thread, const struct rawpmu_syscall *call, uint64_t ip);
void step_syscall_left(struct step_thread *thread, int64_t result);
void step_identify_syscall(struct step_thread *thread, const struct rawpmu_syscall *call);
void step_syscall_abandoned(struct step_thread *thread);
bool step_is_creating(const struct step_thread *thread);

/* For a syscall that the thread has made in the code cache. It has gone on since. */
void step_logged_call_entered(struct step_thread *thread, const struct cache_call *logged);
void step_logged_call_left(struct step_thread *thread, const struct cache_call *logged);

#endif /* STEP_SYSCALL_H */
