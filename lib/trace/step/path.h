/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Running a thread from one stop to the next. */
#ifndef STEP_PATH_H
#define STEP_PATH_H

#include "thread/thread.h"

void step_advance(struct step_thread *thread, bool trapped);
void step_advance_to_syscall(struct step_thread *thread, uint64_t ip);
void step_proceed(struct step_thread *thread);

#endif /* STEP_PATH_H */
