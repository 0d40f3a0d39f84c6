// SPDX-License-Identifier: GPL-2.0
/*
 * Which MSRs belong to the model, and the common ways to access one.
 */
#include "pmu.h"

#define MSR_DEBUGCTL		0x1d9
#define INTEL_DEBUGCTL_BITS	(PMU_BITS(15, 6) | PMU_BITS(1, 0))
#define AMD_DEBUGCTL_BITS	PMU_BITS(5, 0)

/*
 * The PMU registers of every x86 CPU, so that those which a model lacks fault.
 * QEMU keeps the other MSRs, and reads unknown ones as zero.
 */
bool pmu_owns_msr(uint32_t msr)
{
	switch (msr) {
	case 0x40 ... 0x47:			/* LBR of Core 2 and Atom */
	case 0x60 ... 0x67:
	case 0xc1 ... 0xcc:			/* counters */
	case 0x186 ... 0x195:			/* selectors */
	case 0x1a4:				/* prefetchers */
	case 0x1a6 ... 0x1a7:			/* offcore */
	case 0x1c8 ... 0x1c9:			/* LBR_SELECT, TOS */
	case MSR_DEBUGCTL:
	case 0x309 ... 0x318:			/* fixed counters */
	case 0x329:				/* metrics */
	case 0x345:				/* capabilities */
	case 0x38d ... 0x392:			/* global controls */
	case 0x3f1 ... 0x3f2:			/* PEBS */
	case 0x3f6 ... 0x3f7:			/* load latency, front end */
	case 0x4c1 ... 0x4cf:			/* full-width counters */
	case 0x570:				/* Intel PT */
	case 0x600:				/* DS area */
	case 0x680 ... 0x69f:			/* legacy LBR */
	case 0x6c0 ... 0x6df:
	case 0xdc0 ... 0xddf:
	case 0x1200 ... 0x12ff:			/* Architectural LBR */
	case 0x14ce ... 0x14cf:
	case 0x1500 ... 0x16ff:
	case 0x1900 ... 0x19ff:			/* perfmon v6 */
	case 0xc0000108:			/* AMD prefetchers */
	case 0xc000010e ... 0xc000010f:		/* AMD LBR controls */
	case 0xc0000300 ... 0xc0000303:		/* PerfMonV2 */
	case 0xc0010000 ... 0xc0010007:		/* AMD legacy counters */
	case 0xc0010200 ... 0xc001021f:		/* PerfCtrCore */
	case 0xc0010300 ... 0xc001033f:		/* AMD LBR */
		return true;
	default:
		return false;
	}
}

bool pmu_register(struct pmu_access *access, uint64_t *reg, uint64_t valid_bits)
{
	if (access->write && (access->value & ~valid_bits))
		return false;
	if (access->write)
		*reg = access->value;
	else
		access->value = *reg;
	return true;
}

bool pmu_read_only(struct pmu_access *access, uint64_t value)
{
	return !access->write && pmu_register(access, &value, 0);
}

bool pmu_extra_register(struct pmu *pmu, struct pmu_access *access, enum pmu_extra extra)
{
	uint64_t valid_bits = pmu->core.extra_bits[extra];

	access->value &= ~pmu->core.extra_ignored[extra];

	/* A core has one set of prefetchers. */
	if (extra == EXTRA_PREFETCH && pmu->sibling)
		pmu = pmu->sibling;
	return valid_bits && pmu_register(access, &pmu->extra[extra], valid_bits);
}

static bool debugctl(struct pmu *pmu, struct pmu_access *access)
{
	uint64_t valid_bits = INTEL_DEBUGCTL_BITS;

	if (pmu->core.vendor != PMU_INTEL)
		valid_bits = AMD_DEBUGCTL_BITS;
	if (pmu->core.lbr == LBR_AMD)
		valid_bits |= DEBUGCTL_FREEZE_LBR | DEBUGCTL_FREEZE_COUNTERS;
	if (!pmu_register(access, &pmu->debugctl, valid_bits))
		return false;

	if (pmu->core.vendor == PMU_NONE)
		pmu->debugctl = 0;
	else if (pmu->core.lbr == LBR_ARCH)
		pmu->debugctl &= ~DEBUGCTL_LBR;
	return true;
}

/* A register file refuses what is not its own, and then has changed nothing. */
bool pmu_access_msr(struct pmu *pmu, struct pmu_access *access)
{
	if (access->msr == MSR_DEBUGCTL)
		return debugctl(pmu, access);
	return pmu_lbr_msr(pmu, access) ||
	       (pmu->core.vendor == PMU_INTEL && pmu_intel_msr(pmu, access)) ||
	       (pmu->core.vendor == PMU_AMD && pmu_amd_msr(pmu, access));
}
