// SPDX-License-Identifier: GPL-2.0
/*
 * The registers of Intel's counters, perfmon v1 to v6.
 */
#include "pmu.h"

#define MSR_COUNTER		0xc1
#define MSR_SELECTOR		0x186
#define MSR_PREFETCH		0x1a4
#define MSR_OFFCORE_0		0x1a6
#define MSR_OFFCORE_1		0x1a7
#define MSR_FIXED		0x309
#define MSR_METRICS		0x329
#define MSR_CAPABILITIES	0x345
#define MSR_FIXED_CONTROL	0x38d
#define MSR_STATUS		0x38e
#define MSR_CONTROL		0x38f
#define MSR_STATUS_RESET	0x390
#define MSR_STATUS_SET		0x391
#define MSR_IN_USE		0x392
#define MSR_LOAD_LATENCY	0x3f6
#define MSR_FRONTEND		0x3f7
#define MSR_FULL_WIDTH		0x4c1
#define MSR_V6_GENERAL		0x1900
#define MSR_V6_FIXED		0x1980

/* Later counters would have only their v6 address. */
#define LEGACY_GENERAL		10
#define LEGACY_FIXED		7
#define V6_STRIDE		4

#define SELECTOR_ANY_THREAD	PMU_BIT(21)
#define SELECTOR_IN_TX		PMU_BIT(32)
#define SELECTOR_IN_TXCP	PMU_BIT(33)
#define HAS_METRICS		PMU_BIT(15)
#define IN_USE_INTERRUPT	PMU_BIT(63)

static bool selector(struct pmu *pmu, struct pmu_access *access, unsigned int n)
{
	uint64_t valid_bits = pmu->core.selector_bits;

	if (pmu->core.version < 3)
		valid_bits &= ~SELECTOR_ANY_THREAD;
	if (pmu->core.tsx_selectors)
		valid_bits |= SELECTOR_IN_TX | (n == 2 ? SELECTOR_IN_TXCP : 0);
	return pmu_has_counter(pmu, n) &&
	       pmu_register(access, &pmu->counters[n].selector, valid_bits);
}

static bool full_counter(struct pmu *pmu, struct pmu_access *access, unsigned int n)
{
	return pmu_has_counter(pmu, n) &&
	       pmu_register(access, &pmu->counters[n].value, PMU_COUNTER_MASK);
}

static bool narrow_counter(struct pmu *pmu, struct pmu_access *access, unsigned int n)
{
	if (access->write)
		access->value = pmu_sign_extend(access->value, 31) & PMU_COUNTER_MASK;
	return full_counter(pmu, access, n);
}

static bool v6_alias(struct pmu *pmu, struct pmu_access *access)
{
	/* The fixed block starts where counter PMU_FIRST_FIXED would. */
	unsigned int n = (access->msr - MSR_V6_GENERAL) / V6_STRIDE;

	switch (access->msr % V6_STRIDE) {
	case 0:
		return full_counter(pmu, access, n);
	case 1:
		return n < PMU_FIRST_FIXED && selector(pmu, access, n);
	default:
		return false;
	}
}

static uint64_t fixed_control_bits(const struct pmu_core *core)
{
	uint64_t nibble = core->version < 3 ? FIXED_KERNEL | FIXED_USER | FIXED_INTERRUPT : 0xf;
	uint64_t fixed = core->counters >> PMU_FIRST_FIXED;
	uint64_t bits = 0;

	while (fixed)
		bits |= nibble << (4 * pmu_take_bit(&fixed));
	return bits;
}

static uint64_t control_bits(const struct pmu_core *core)
{
	return core->counters | (core->metrics ? GLOBAL_METRICS : 0);
}

/* A hybrid shows only what all its cores have. */
static uint64_t capabilities(const struct pmu_core *core)
{
	return core->capabilities | (core->metrics && !core->leaf_1a_eax ? HAS_METRICS : 0);
}

static bool change_status(struct pmu *pmu, struct pmu_access *access)
{
	uint64_t valid_bits = control_bits(&pmu->core) | PMU_BITS(63, 61);
	uint64_t bits = 0;

	if (pmu->core.version >= 4)
		valid_bits |= PMU_BITS(60, 58) | PMU_BIT(55);
	if (!pmu_register(access, &bits, valid_bits))
		return false;
	if (access->msr == MSR_STATUS_SET)
		pmu->global_status |= bits;
	else
		pmu->global_status &= ~bits;
	return true;
}

static uint64_t in_use(const struct pmu *pmu)
{
	uint64_t used = 0;

	for (unsigned int n = 0; n < PMU_MAX_GENERAL; n++) {
		if (pmu->counters[n].selector & 0xff)
			used |= PMU_BIT(n);
		if (pmu->counters[n].selector & SELECTOR_INTERRUPT)
			used |= IN_USE_INTERRUPT;
	}
	for (unsigned int n = 0; n < PMU_MAX_FIXED; n++) {
		uint64_t nibble = pmu->fixed_control >> (4 * n);

		if (nibble & (FIXED_KERNEL | FIXED_USER))
			used |= PMU_BIT(PMU_FIRST_FIXED + n);
		if (nibble & FIXED_INTERRUPT)
			used |= IN_USE_INTERRUPT;
	}
	return used;
}

static bool global_register(struct pmu *pmu, struct pmu_access *access)
{
	switch (access->msr) {
	case MSR_FIXED_CONTROL:
		return pmu_register(access, &pmu->fixed_control, fixed_control_bits(&pmu->core));
	case MSR_STATUS:
		return pmu_read_only(access, pmu->global_status);
	case MSR_CONTROL:
		return pmu_register(access, &pmu->global_control, control_bits(&pmu->core));
	case MSR_STATUS_RESET:
		return change_status(pmu, access);
	case MSR_STATUS_SET:
		return pmu->core.version >= 4 && change_status(pmu, access);
	default:
		return pmu->core.version >= 4 && pmu_read_only(access, in_use(pmu));
	}
}

bool pmu_intel_msr(struct pmu *pmu, struct pmu_access *access)
{
	uint32_t msr = access->msr;

	switch (msr) {
	case MSR_SELECTOR ... MSR_SELECTOR + LEGACY_GENERAL - 1:
		return selector(pmu, access, msr - MSR_SELECTOR);
	case MSR_COUNTER ... MSR_COUNTER + LEGACY_GENERAL - 1:
		return narrow_counter(pmu, access, msr - MSR_COUNTER);
	case MSR_FULL_WIDTH ... MSR_FULL_WIDTH + LEGACY_GENERAL - 1:
		return full_counter(pmu, access, msr - MSR_FULL_WIDTH);
	case MSR_FIXED ... MSR_FIXED + LEGACY_FIXED - 1:
		return full_counter(pmu, access, PMU_FIRST_FIXED + msr - MSR_FIXED);
	case MSR_V6_GENERAL ... MSR_V6_FIXED + V6_STRIDE * PMU_MAX_FIXED - 1:
		return pmu->core.version >= 6 && v6_alias(pmu, access);
	case MSR_FIXED_CONTROL ... MSR_IN_USE:
		return pmu->core.version >= 2 && global_register(pmu, access);
	case MSR_CAPABILITIES:
		return pmu_read_only(access, capabilities(&pmu->core));
	case MSR_METRICS:
		return pmu_metrics_msr(pmu, access);
	case MSR_OFFCORE_0:
		return pmu_extra_register(pmu, access, EXTRA_OFFCORE_0);
	case MSR_OFFCORE_1:
		return pmu_extra_register(pmu, access, EXTRA_OFFCORE_1);
	case MSR_FRONTEND:
		return pmu_extra_register(pmu, access, EXTRA_FRONTEND);
	case MSR_LOAD_LATENCY:
		return pmu_extra_register(pmu, access, EXTRA_LOAD_LATENCY);
	case MSR_PREFETCH:
		return pmu_extra_register(pmu, access, EXTRA_PREFETCH);
	default:
		return false;
	}
}
