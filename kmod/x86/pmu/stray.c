// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>

#include "counter.h"
#include "stray.h"
#include "x86/msr_io.h"

#define FIXED_INTERRUPT	BIT_ULL(3)

u64 rawpmu_counters_interrupting(const struct rawpmu_pmu *pmu, u64 counters)
{
	unsigned long each = counters;
	unsigned int counter;
	u64 interrupting = 0;

	for_each_set_bit(counter, &each, BITS_PER_LONG) {
		if (counter < RAWPMU_FIRST_FIXED ?
		    rawpmu_rdmsr(rawpmu_pmu_selector_msr(pmu, counter)) & RAWPMU_SELECT_INTERRUPT :
		    rawpmu_rdmsr(pmu->fixed_control_msr) & rawpmu_fixed_field(counter, FIXED_INTERRUPT))
			interrupting |= BIT_ULL(counter);
	}
	return interrupting;
}

/* A hypervisor may refuse a write, which the caller sees when it looks again. */
void rawpmu_counters_clear(const struct rawpmu_pmu *pmu, u64 counters)
{
	unsigned long each = counters;
	unsigned int counter;
	u64 fields = 0;

	for_each_set_bit(counter, &each, BITS_PER_LONG) {
		if (counter < RAWPMU_FIRST_FIXED)
			rawpmu_wrmsr_safe(rawpmu_pmu_selector_msr(pmu, counter), 0);
		else
			fields |= rawpmu_fixed_field(counter, RAWPMU_FIXED_FIELD);
	}
	if (fields)
		rawpmu_wrmsr_safe(pmu->fixed_control_msr,
				  rawpmu_rdmsr(pmu->fixed_control_msr) & ~fields);
	rawpmu_counters_wipe(pmu, counters);
}
