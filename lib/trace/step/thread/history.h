/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread's latest branches. */
#ifndef STEP_HISTORY_H
#define STEP_HISTORY_H

#include "thread.h"

/* They are oldest first, and have passed the filter. */
void step_add_branches(struct step_history *history, const struct rawpmu_branch *branches, unsigned int count);
void step_lose_history(struct step_thread *thread);

#endif /* STEP_HISTORY_H */
