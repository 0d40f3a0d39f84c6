/* SPDX-License-Identifier: GPL-2.0 */
/* Power10's counters. PMC1 to PMC4 count any event, PMC5 instructions and PMC6 cycles. */
#ifndef RAWPMU_POWERPC_PMU_H
#define RAWPMU_POWERPC_PMU_H

#include "arch.h"

/* PMCs are numbered from 0 here. */
#define RAWPMU_NR_GENERAL	4
#define RAWPMU_PMC_INSTRUCTIONS	4
#define RAWPMU_PMC_CYCLES	5
#define RAWPMU_PMCS_GENERAL	GENMASK(RAWPMU_NR_GENERAL - 1, 0)
#define RAWPMU_PMCS_FIXED	(BIT(RAWPMU_PMC_INSTRUCTIONS) | BIT(RAWPMU_PMC_CYCLES))

/* The codes of those two, and of the same events on a general counter. */
#define RAWPMU_CODE_PMC5		0x500fa
#define RAWPMU_CODE_PMC6		0x600f4
#define RAWPMU_CODE_INSTRUCTIONS	0x02
#define RAWPMU_CODE_CYCLES		0x1e

#endif
