// SPDX-License-Identifier: GPL-2.0
/*
 * No branch recorder is driven here. Neoverse V1 and V2 have none. Later cores have BRBE,
 * which no emulator has, so no driver for it could be tested.
 */
#include <asm/cpufeature.h>

#include "arch.h"

static struct rawpmu_recorder_caps caps __ro_after_init;

int __init rawpmu_arch_recorder_init(void)
{
	if (cpuid_feature_extract_unsigned_field(read_sysreg(id_aa64dfr0_el1),
						 ID_AA64DFR0_EL1_BRBE_SHIFT))
		caps.absence = "rawpmu has no driver for this CPU's branch recorder (BRBE)";
	else
		caps.absence = "rawpmu drives none on arm64";
	pr_info("%s\n", caps.absence);
	return 0;
}

const struct rawpmu_recorder_caps *rawpmu_arch_recorder_caps(void)
{
	return &caps;
}

/* Since the caps have an absence, nobody calls the next four. */
void rawpmu_arch_recorder_prepare(struct rawpmu_recorder_mode *mode, u32 filter)
{
}

void rawpmu_arch_recorder_start(const struct rawpmu_recorder_mode *mode,
				struct rawpmu_history *history)
{
}

void rawpmu_arch_recorder_drain(const struct rawpmu_recorder_mode *mode,
				struct rawpmu_history *history)
{
}

void rawpmu_arch_recorder_stop(const struct rawpmu_recorder_mode *mode,
			       struct rawpmu_history *history)
{
}

int rawpmu_arch_watch_traps(const struct rawpmu_trap_handlers *handlers)
{
	return 0;
}

void rawpmu_arch_unwatch_traps(void)
{
}
