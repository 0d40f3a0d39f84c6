/* SPDX-License-Identifier: GPL-2.0 */
/* The branch history rolling buffer. Interrupts are off, and the recording is paused. */
#ifndef RAWPMU_POWERPC_BHRB_H
#define RAWPMU_POWERPC_BHRB_H

#include "core/history.h"

#define RAWPMU_BHRB_SLOTS	32

static inline void rawpmu_bhrb_clear(void)
{
	asm volatile("clrbhrb" : : : "memory");
}

/* Reads the current task's branches since the buffer was cleared, as many as @shape keeps. */
void rawpmu_bhrb_read(const struct rawpmu_history_shape *shape, struct rawpmu_batch *batch);

#endif
