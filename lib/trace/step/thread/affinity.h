/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeping the tracer and a thread on one CPU. */
#ifndef STEP_AFFINITY_H
#define STEP_AFFINITY_H

#include "thread.h"

/* Before a thread goes on from a stop. It is pinned if it stops often. */
void step_pin(struct step_thread *thread);
/* A new program or process stops often at first. */
void step_expect_stops(struct step_thread *thread);
/* At each tick: unpins the threads that have calmed down. */
void step_review_pins(void);
void step_unpin(struct step_thread *thread);
void step_suspend_pinning(void);
void step_resume_pinning(void);

#endif /* STEP_AFFINITY_H */
