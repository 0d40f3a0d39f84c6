/* SPDX-License-Identifier: GPL-2.0 */
/* The registers of PMUv3. Touching one that the CPU lacks is fatal. */
#ifndef RAWPMU_ARM64_ACCESS_H
#define RAWPMU_ARM64_ACCESS_H

#include <linux/bits.h>
#include <linux/types.h>
#include <asm/barrier.h>
#include <asm/sysreg.h>

#include "arm/pmuv3.h"

#define PMCR_ENABLE		BIT(0)
#define PMCR_NR_COUNTERS	GENMASK(15, 11)

/* The filter of PMEVTYPER and PMCCFILTR. */
#define TYPE_NO_EL1		BIT(31)
#define TYPE_NO_EL0		BIT(30)
#define TYPE_EL2		BIT(27)

/* PMEVCNTR and PMEVTYPER of one of this CPU's counters. */
u64 rawpmu_read_counter(unsigned int counter);
void rawpmu_write_counter(unsigned int counter, u64 value);
u64 rawpmu_read_type(unsigned int counter);
void rawpmu_write_type(unsigned int counter, u64 value);

#endif
