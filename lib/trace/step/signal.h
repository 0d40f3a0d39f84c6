/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The program's signals and its signal mask. */
#ifndef STEP_SIGNAL_H
#define STEP_SIGNAL_H

#include "thread/thread.h"

void step_read_mask(struct step_thread *thread);
bool step_mask_for_stepping(struct step_thread *thread);
void step_restore_mask(struct step_thread *thread);
void step_signals_enter_syscall(struct step_thread *thread);
void step_signals_leave_syscall(struct step_thread *thread, bool interrupted);
bool step_has_signal_that_matters(const struct step_thread *thread);
bool step_accept_signal(struct step_thread *thread, siginfo_t *info);
bool step_dumps_core(const struct step_thread *thread, int signo);

#endif /* STEP_SIGNAL_H */
