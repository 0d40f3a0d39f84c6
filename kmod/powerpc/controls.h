/* SPDX-License-Identifier: GPL-2.0 */
/*
 * MMCR0 and MMCRA, which the recorder and the counters both need. All of this acts on
 * this CPU, with interrupts off.
 */
#ifndef RAWPMU_POWERPC_CONTROLS_H
#define RAWPMU_POWERPC_CONTROLS_H

#include <asm/reg.h>

#include "arch.h"

#define MMCRA_IFM		GENMASK_ULL(31, 30)

/* One of these is set while perf has an event on the CPU. */
#define MMCR0_SET_BY_PERF	(MMCR0_PMXE | MMCR0_PMAO | MMCR0_EBE | MMCR0_BHRBA | MMCR0_PMCC)

enum rawpmu_controls_user {
	RAWPMU_FOR_RECORDER,
	RAWPMU_FOR_COUNTERS,
	RAWPMU_NR_CONTROLS_USERS
};

/* The bits in which a user's values differ from those of a frozen PMU that does not record. */
struct rawpmu_controls {
	u64 mmcr0;
	u64 mmcra;
};

/* Whether this CPU has the PMU of Power10, whose architecture is ISA 3.1. */
static inline bool rawpmu_has_isa31(void)
{
	return cpu_has_feature(CPU_FTR_ARCH_31);
}

/* Whether someone else is using the PMU. */
bool rawpmu_controls_busy(void);

/*
 * Between these two, a hypervisor keeps all registers of the PMU. The first fails if it is
 * busy, and the second must not be called then.
 */
bool rawpmu_controls_begin(void);
void rawpmu_controls_end(void);

/* Only after rawpmu_controls_begin(). */
void rawpmu_controls_take(enum rawpmu_controls_user user, struct rawpmu_controls changes);

/* False if @user has not taken them, or if someone else has changed them since. */
bool rawpmu_controls_held(enum rawpmu_controls_user user);

/* What showed the latest such change. */
struct rawpmu_mismatch rawpmu_controls_mismatch(void);

/* These three only while they are held. The first two stop the recording for a drain. */
void rawpmu_controls_pause_recorder(void);
void rawpmu_controls_resume_recorder(void);
void rawpmu_controls_give_back(enum rawpmu_controls_user user);

#endif
