/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the tracer does by the clock. */
#ifndef STEP_TICK_H
#define STEP_TICK_H

#include "thread/thread.h"

/* From now on SIGALRM keeps coming, and must interrupt the wait for stops. */
void step_start_ticking(void);
/* After each wait. It does nothing if no tick is due. */
void step_tick(void);

#endif /* STEP_TICK_H */
