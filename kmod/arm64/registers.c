// SPDX-License-Identifier: GPL-2.0
/*
 * Raw access to the PMU's system registers, and the built-in allowlist. No other register
 * can be reached, and none that this CPU lacks.
 */
#include "pmu.h"

/* E, D, X, DP, LC and LP. P and C are left out: they reset counters, which cannot be undone. */
#define CONTROL_BITS		0xf9
/* CR and ER, which let user mode read. With EN it could write, and nothing would undo that. */
#define USER_ACCESS_BITS	0x7f
#define SELECT_BITS		0x1f
/* P, U, NSK, NSU, NSH and M. */
#define FILTER_BITS		GENMASK(31, 26)

/* The counter whose register is at @address, in the run that starts at @first. Otherwise -1. */
static int counter_at(const struct rawpmu_pmu *pmu, u32 address, u32 first)
{
	u32 counter = address - first;

	return counter < RAWPMU_NR_COUNTERS && pmu->counters & BIT_ULL(counter) ? (int)counter : -1;
}

static int read_of_counter(const struct rawpmu_pmu *pmu, u32 address, u64 *value)
{
	if (counter_at(pmu, address, ARM_PMEVCNTR0) >= 0)
		*value = rawpmu_read_counter(address - ARM_PMEVCNTR0);
	else if (counter_at(pmu, address, ARM_PMEVTYPER0) >= 0)
		*value = rawpmu_read_type(address - ARM_PMEVTYPER0);
	else
		return -EIO;
	return 0;
}

int rawpmu_sysreg_read(u32 address, u64 *value)
{
	const struct rawpmu_pmu *pmu = rawpmu_this_pmu();

	if (!pmu || (address == ARM_PMMIR && pmu->version < PMU_VERSION_3_4))
		return -EIO;
	switch (address) {
	case ARM_PMINTENSET:
	case ARM_PMINTENCLR:
		*value = read_sysreg(pmintenset_el1);
		return 0;
	case ARM_PMCNTENSET:
	case ARM_PMCNTENCLR:
		*value = read_sysreg(pmcntenset_el0);
		return 0;
	case ARM_PMOVSSET:
	case ARM_PMOVSCLR:
		*value = read_sysreg(pmovsset_el0);
		return 0;
	case ARM_PMMIR:
		*value = read_sysreg_s(SYS_PMMIR_EL1);
		return 0;
	case ARM_PMCR:
		*value = read_sysreg(pmcr_el0);
		return 0;
	case ARM_PMSELR:
		*value = read_sysreg(pmselr_el0);
		return 0;
	case ARM_PMCEID0:
		*value = read_sysreg(pmceid0_el0);
		return 0;
	case ARM_PMCEID1:
		*value = read_sysreg(pmceid1_el0);
		return 0;
	case ARM_PMCCNTR:
		*value = read_sysreg(pmccntr_el0);
		return 0;
	case ARM_PMUSERENR:
		*value = read_sysreg(pmuserenr_el0);
		return 0;
	case ARM_PMCCFILTR:
		*value = read_sysreg(pmccfiltr_el0);
		return 0;
	default:
		return read_of_counter(pmu, address, value);
	}
}

static int write_of_counter(const struct rawpmu_pmu *pmu, u32 address, u64 value)
{
	if (counter_at(pmu, address, ARM_PMEVCNTR0) >= 0)
		rawpmu_write_counter(address - ARM_PMEVCNTR0, value);
	else if (counter_at(pmu, address, ARM_PMEVTYPER0) >= 0)
		rawpmu_write_type(address - ARM_PMEVTYPER0, value);
	else
		return -EIO;
	return 0;
}

static int write_register(const struct rawpmu_pmu *pmu, u32 address, u64 value)
{
	u64 cleared = ~value & (pmu->counters | RAWPMU_UNIT_CYCLES);

	switch (address) {
	case ARM_PMINTENSET:
	case ARM_PMINTENCLR:
		write_sysreg(cleared, pmintenclr_el1);
		write_sysreg(value, pmintenset_el1);
		return 0;
	case ARM_PMCNTENSET:
	case ARM_PMCNTENCLR:
		write_sysreg(cleared, pmcntenclr_el0);
		write_sysreg(value, pmcntenset_el0);
		return 0;
	case ARM_PMOVSSET:
	case ARM_PMOVSCLR:
		write_sysreg(cleared, pmovsclr_el0);
		write_sysreg(value, pmovsset_el0);
		return 0;
	case ARM_PMCR:
		write_sysreg(value, pmcr_el0);
		return 0;
	case ARM_PMSELR:
		write_sysreg(value, pmselr_el0);
		return 0;
	case ARM_PMCCNTR:
		write_sysreg(value, pmccntr_el0);
		return 0;
	case ARM_PMUSERENR:
		write_sysreg(value, pmuserenr_el0);
		return 0;
	case ARM_PMCCFILTR:
		write_sysreg(value, pmccfiltr_el0);
		return 0;
	default:
		return write_of_counter(pmu, address, value);
	}
}

int rawpmu_arch_msr_write(u32 address, u64 value)
{
	const struct rawpmu_pmu *pmu = rawpmu_this_pmu();
	int err = pmu ? write_register(pmu, address, value) : -EIO;

	isb();
	return err;
}

static void describe_counter(struct rawpmu_register *reg, u64 unit, unsigned int width)
{
	reg->unit = unit;
	reg->writable = GENMASK_ULL(width - 1, 0);
	reg->control = ARM_PMCNTENSET;
	reg->enables = unit;
}

static void describe_pair(struct rawpmu_register *reg, u32 sets, u64 writable)
{
	reg->ones = reg->canonical == sets ? RAWPMU_ONES_SET : RAWPMU_ONES_CLEAR;
	reg->canonical = sets;
	reg->writable = writable;
}

static void describe(const struct rawpmu_pmu *pmu, u32 address, struct rawpmu_register *reg)
{
	u64 counters = pmu->counters | RAWPMU_UNIT_CYCLES;

	reg->unit = RAWPMU_UNITS_GLOBAL;
	if (address == ARM_PMCNTENSET || address == ARM_PMCNTENCLR) {
		describe_pair(reg, ARM_PMCNTENSET, counters);
	} else if (address == ARM_PMOVSSET || address == ARM_PMOVSCLR) {
		/* The cycle counter's would raise the reservation's interrupt. */
		describe_pair(reg, ARM_PMOVSSET, pmu->counters);
	} else if (address == ARM_PMINTENSET || address == ARM_PMINTENCLR) {
		describe_pair(reg, ARM_PMINTENSET, 0);
		reg->unsafe = pmu->counters;
	} else if (address == ARM_PMCR) {
		reg->writable = CONTROL_BITS;
	} else if (address == ARM_PMUSERENR) {
		/* It opens the counters to every process. perf and KVM change it at any time too. */
		reg->unsafe = USER_ACCESS_BITS;
	} else if (address == ARM_PMSELR) {
		reg->writable = SELECT_BITS;
	} else if (address == ARM_PMCCNTR) {
		describe_counter(reg, RAWPMU_UNIT_CYCLES, 64);
	} else if (address == ARM_PMCCFILTR) {
		reg->unit = RAWPMU_UNIT_CYCLES;
		reg->writable = FILTER_BITS;
	} else if (counter_at(pmu, address, ARM_PMEVCNTR0) >= 0) {
		describe_counter(reg, BIT_ULL(address - ARM_PMEVCNTR0), rawpmu_pmu_width(pmu));
	} else if (counter_at(pmu, address, ARM_PMEVTYPER0) >= 0) {
		reg->unit = BIT_ULL(address - ARM_PMEVTYPER0);
		reg->writable = FILTER_BITS | rawpmu_pmu_event_bits(pmu);
	} else {
		reg->unit = 0;
	}
}

struct rawpmu_register rawpmu_arch_msr_describe(unsigned int cpu, u32 address)
{
	const struct rawpmu_pmu *pmu = rawpmu_pmu_of(cpu);
	struct rawpmu_register reg = { .canonical = address };

	if (pmu)
		describe(pmu, address, &reg);
	reg.claims = reg.unit;
	return reg;
}

bool rawpmu_arch_msr_may_share(const struct rawpmu_register *reg, unsigned int cpu,
			       unsigned int other)
{
	return cpu == other;
}

u32 rawpmu_arch_msr_next_writable(unsigned int cpu, u32 address)
{
	for (address = max_t(u32, address, ARM_PMCR - 1); address < ARM_PMCCFILTR;) {
		if (rawpmu_arch_msr_describe(cpu, ++address).writable)
			return address;
	}
	return 0;
}

void rawpmu_arch_msr_clear_overflow(const struct rawpmu_register *reg)
{
	if (reg->unit & (RAWPMU_UNITS_COUNTERS | RAWPMU_UNIT_CYCLES))
		write_sysreg(reg->unit, pmovsclr_el0);
}
