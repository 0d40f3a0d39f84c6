/* SPDX-License-Identifier: GPL-2.0 */
/* Counters that a program enabled and left behind. On this CPU, with interrupts off. */
#ifndef RAWPMU_X86_COUNTER_STRAY_H
#define RAWPMU_X86_COUNTER_STRAY_H

#include "pmu.h"

/* Those of @counters that raise an interrupt when they overflow. */
u64 rawpmu_counters_interrupting(const struct rawpmu_pmu *pmu, u64 counters);

/* Zeroes the controls of @counters, and no other bit. */
void rawpmu_counters_clear(const struct rawpmu_pmu *pmu, u64 counters);

#endif
