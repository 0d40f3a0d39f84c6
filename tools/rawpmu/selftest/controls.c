// SPDX-License-Identifier: GPL-2.0
/* Checks that the other checks leave the control registers as they were. */
#include <inttypes.h>

#include "rawpmu-msr.h"
#include "selftest/check.h"

void add_control(struct rawpmu *pmu, struct check_env *env, uint32_t address)
{
	struct controls *controls = &env->controls;

	if (!rawpmu_msr_read(pmu, env->core->first_cpu, address, &controls->value[controls->count]))
		controls->address[controls->count++] = address;
}

static void check_restored(const struct check_env *env)
{
	const struct controls *before = &env->controls;
	struct rawpmu *pmu = open_context();

	if (env->core->info.vendor == RAWPMU_VENDOR_IBM)
		conclude(NOT_APPLICABLE, "Power's registers cannot be read raw");
	for (unsigned int i = 0; i < before->count; i++) {
		uint64_t now;

		must(rawpmu_msr_read(pmu, env->core->first_cpu, before->address[i], &now));
		if (now != before->value[i])
			conclude(FAILED, "MSR %#x holds %#" PRIx64 ", NOT %#" PRIx64 " as before",
				 before->address[i], now, before->value[i]);
	}
	add_detail("%u control registers are as they were", before->count);
}

const struct check control_checks[] = { { "restored", 0, check_restored }, {} };
