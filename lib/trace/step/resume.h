/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a thread goes on from a stop, or ends. */
#ifndef STEP_RESUME_H
#define STEP_RESUME_H

#include "thread/thread.h"

void step_resume(const struct step_thread *thread, int signo);

/* These free the thread, the last only if it succeeds. */
void step_end_thread(struct step_thread *thread, enum rawpmu_end_reason reason, int status);
void step_end_by_death(struct step_thread *thread, int status);
void step_let_go(struct step_thread *thread, enum rawpmu_end_reason reason, int signo);

bool step_needs_clean_up(const struct step_thread *thread);
void step_clean_up(struct step_thread *thread, bool at_entry);

/* While the tracer is detaching, these let go of the thread if they can. */
void step_go_on(struct step_thread *thread);
void step_go_on_in_kernel(struct step_thread *thread);
void step_go_on_after_event(struct step_thread *thread);

#endif /* STEP_RESUME_H */
