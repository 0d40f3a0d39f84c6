/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeping the tracer and a thread on one CPU. */
#ifndef STEP_AFFINITY_H
#define STEP_AFFINITY_H

#include "thread.h"

void step_pin(struct step_thread *thread);
void step_unpin(struct step_thread *thread);
void step_suspend_pinning(void);
void step_resume_pinning(void);

#endif /* STEP_AFFINITY_H */
