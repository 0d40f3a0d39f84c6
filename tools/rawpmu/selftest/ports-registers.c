// SPDX-License-Identifier: GPL-2.0
/* The checks that go by a processor family's own registers, on arm64 and Power. */
#include <arm/pmuv3.h>

#include "array-size.h"
#include "rawpmu-msr.h"
#include "selftest/check.h"

#define ARM_INSTRUCTIONS	0x08
#define POWER_INSTRUCTIONS	0x02

/* The events for caches differ too much from core to core. */
const struct check cache_checks[] = { {} };

const struct check register_checks[] = { {} };

int examine_core(struct rawpmu *pmu, struct check_env *env)
{
	static const uint32_t others[] = { ARM_PMCR, ARM_PMCNTENSET, ARM_PMINTENSET, ARM_PMUSERENR };
	const struct core_type *core = env->core;
	uint64_t unused;

	env->instructions = core->info.vendor == RAWPMU_VENDOR_ARM ? ARM_INSTRUCTIONS : POWER_INSTRUCTIONS;
	if (core->info.vendor != RAWPMU_VENDOR_ARM)
		return 0;
	for (int n = 0; n < __builtin_popcount(core->info.general); n++)
		add_control(pmu, env, ARM_PMEVTYPER0 + n);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		add_control(pmu, env, others[i]);
	return rawpmu_msr_read(pmu, core->first_cpu, ARM_PMCR, &unused);
}
