/* SPDX-License-Identifier: GPL-2.0 */
/* Looking at this CPU's counters, with interrupts off. */
#ifndef RAWPMU_X86_PMU_CHECK_H
#define RAWPMU_X86_PMU_CHECK_H

#include "pmu.h"

/* Bit N if an enabled counter reads extra register N. */
u8 rawpmu_extras_in_use(const struct rawpmu_pmu *pmu);

#endif
