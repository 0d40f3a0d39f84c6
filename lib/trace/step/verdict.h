/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Asking a gate whether a syscall may run. */
#ifndef STEP_VERDICT_H
#define STEP_VERDICT_H

#include "thread/thread.h"

/* At the entry of the thread's syscall, at @ip. If it returns false, the call is skipped and fails. */
bool step_pass_gate(struct step_thread *thread, uint64_t ip);

#endif /* STEP_VERDICT_H */
