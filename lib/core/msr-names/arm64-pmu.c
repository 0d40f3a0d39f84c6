// SPDX-License-Identifier: LGPL-2.1-or-later
/* PMUv3's system registers, as Arm's manual spells them. */
#include <arm/pmuv3.h>
#include <stddef.h>

#include "rows.h"

#define NR_COUNTERS	31

static const struct rawpmu_msr_field control[] = {
	BIT_FIELD("e", 0), BIT_FIELD("p", 1), BIT_FIELD("c", 2), BIT_FIELD("d", 3),
	BIT_FIELD("x", 4), BIT_FIELD("dp", 5), BIT_FIELD("lc", 6), BIT_FIELD("lp", 7),
	{ "n", 15, 11 }, { "idcode", 23, 16 }, { "imp", 31, 24 }, {}
};

static const struct rawpmu_msr_field counters[] = { { "p", 30, 0 }, BIT_FIELD("c", 31), {} };

static const struct rawpmu_msr_field user_enable[] = {
	BIT_FIELD("en", 0), BIT_FIELD("sw", 1), BIT_FIELD("cr", 2), BIT_FIELD("er", 3), {}
};

static const struct rawpmu_msr_field machine[] = {
	{ "slots", 7, 0 }, { "bus_slots", 15, 8 }, { "bus_width", 19, 16 }, {}
};

/* The cycle counter's filter lacks the first. */
static const struct rawpmu_msr_field type[] = {
	{ "evtcount", 15, 0 }, BIT_FIELD("m", 26), BIT_FIELD("nsh", 27), BIT_FIELD("nsu", 28),
	BIT_FIELD("nsk", 29), BIT_FIELD("u", 30), BIT_FIELD("p", 31), {}
};

const struct msr_row msr_pmu_rows[] = {
	ONE("PMINTENSET_EL1", ARM_PMINTENSET, counters),
	ONE("PMINTENCLR_EL1", ARM_PMINTENCLR, counters),
	ONE("PMMIR_EL1", ARM_PMMIR, machine),
	ONE("PMCR_EL0", ARM_PMCR, control),
	ONE("PMCNTENSET_EL0", ARM_PMCNTENSET, counters),
	ONE("PMCNTENCLR_EL0", ARM_PMCNTENCLR, counters),
	ONE("PMOVSCLR_EL0", ARM_PMOVSCLR, counters),
	ONE("PMSELR_EL0", ARM_PMSELR, NULL),
	ONE("PMCEID0_EL0", ARM_PMCEID0, NULL),
	ONE("PMCEID1_EL0", ARM_PMCEID1, NULL),
	ONE("PMCCNTR_EL0", ARM_PMCCNTR, NULL),
	ONE("PMUSERENR_EL0", ARM_PMUSERENR, user_enable),
	ONE("PMOVSSET_EL0", ARM_PMOVSSET, counters),
	ROW("PMEVCNTR", ARM_PMEVCNTR0, NULL, NR_COUNTERS, 1, "_EL0"),
	ROW("PMEVTYPER", ARM_PMEVTYPER0, type, NR_COUNTERS, 1, "_EL0"),
	ONE("PMCCFILTR_EL0", ARM_PMCCFILTR, type + 1),
	{}
};
