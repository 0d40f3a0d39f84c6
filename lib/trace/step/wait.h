/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Restarting the waits that ptrace interrupts. */
#ifndef STEP_WAIT_H
#define STEP_WAIT_H

#include "thread/thread.h"

void step_wait_entered(struct step_thread *thread, bool is_restart);
void step_wait_left(struct step_thread *thread, enum rawpmu_abi abi);

#endif /* STEP_WAIT_H */
