/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping the counters across an idle state that turns the core off. */
#ifndef RAWPMU_ARM64_IDLE_H
#define RAWPMU_ARM64_IDLE_H

#include <linux/types.h>

/* Whether this CPU's counters are ours, and not perf's. Interrupts are off. */
void rawpmu_idle_keep_here(bool keep);

/* For as long as the PMU is reserved. Both may sleep. */
void rawpmu_idle_watch(void);
void rawpmu_idle_unwatch(void);

#endif
