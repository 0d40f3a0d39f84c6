/* SPDX-License-Identifier: GPL-2.0 */
/* Which counters each CPU has, and where their registers are. */
#ifndef RAWPMU_X86_PMU_PMU_H
#define RAWPMU_X86_PMU_PMU_H

#include <linux/smp.h>

#include "arch.h"
#include "intel/core.h"

/* The units of arch.h: the counters, the extra registers, and then the controls. */
#define RAWPMU_UNIT_COUNTER(n)		BIT_ULL(n)	/* with its selector */
#define RAWPMU_UNITS_FIXED		GENMASK_ULL(RAWPMU_NR_COUNTERS - 1, RAWPMU_FIRST_FIXED)
#define RAWPMU_FIRST_EXTRA		RAWPMU_NR_COUNTERS
#define RAWPMU_UNIT_EXTRA(reg)		BIT_ULL(RAWPMU_FIRST_EXTRA + (reg))
#define RAWPMU_UNIT_FIXED_CONTROL	RAWPMU_UNIT_EXTRA(RAWPMU_NR_EXTRA_REGS)

static_assert(RAWPMU_UNIT_FIXED_CONTROL < RAWPMU_UNITS_GLOBAL);

/* The count of a counter that only extends its neighbour. */
#define RAWPMU_NO_COUNT		U8_MAX

/* The metrics register goes with this counter, and has its own bit in the global control. */
#define RAWPMU_SLOTS_COUNTER	(RAWPMU_FIRST_FIXED + 3)
#define RAWPMU_GLOBAL_METRICS	BIT_ULL(48)

#define RAWPMU_MSR_METRICS	0x329
#define RAWPMU_MSR_OFFCORE_0	0x1a6
#define RAWPMU_MSR_OFFCORE_1	0x1a7
#define RAWPMU_MSR_FRONTEND	0x3f7

#define RAWPMU_SELECT_CODE	GENMASK_ULL(15, 0)	/* event and unit mask */
#define RAWPMU_SELECT_USER	BIT_ULL(16)
#define RAWPMU_SELECT_KERNEL	BIT_ULL(17)
#define RAWPMU_SELECT_INTERRUPT	BIT_ULL(20)
#define RAWPMU_SELECT_ANY_THREAD BIT_ULL(21)
#define RAWPMU_SELECT_ENABLE	BIT_ULL(22)
#define RAWPMU_SELECT_IN_TX	BIT_ULL(32)		/* Intel */
#define RAWPMU_SELECT_IN_TXCP	BIT_ULL(33)		/* Intel, counter 2 only */

/* A fixed counter's field in the fixed control. */
#define RAWPMU_FIXED_KERNEL	BIT_ULL(0)
#define RAWPMU_FIXED_USER	BIT_ULL(1)
#define RAWPMU_FIXED_ANY_THREAD	BIT_ULL(2)
#define RAWPMU_FIXED_INTERRUPT	BIT_ULL(3)
#define RAWPMU_FIXED_MODES	(RAWPMU_FIXED_KERNEL | RAWPMU_FIXED_USER)
#define RAWPMU_FIXED_FIELD	GENMASK_ULL(3, 0)

/* AMD's generations, as values of rawpmu_pmu.version. */
enum { RAWPMU_AMD_LEGACY, RAWPMU_AMD_PERFCTR_CORE, RAWPMU_AMD_PERFMON_V2 };

/**
 * struct rawpmu_pmu - the counters of one kind of core
 * @index: its argument to rawpmu_arch_pmu()
 * @amd: AMD's or Hygon's, rather than Intel's
 * @version: Intel's perfmon version, or RAWPMU_AMD_*
 * @core_type: RAWPMU_CORE_* on a hybrid, otherwise 0
 * @general_width: in bits
 * @fixed_width: in bits
 * @full_writes: @counter_msr takes the whole width, not 32 bits with a sign
 * @merges: the largest events need a second counter to carry into
 * @unlisted: the core is in no table, so its @constraints are cautious guesses
 * @smt_miscounts: with SMT, events 0xD0 to 0xD3 can be lost or go to the other thread
 * @shares_l2: several cores share a level 2 cache, and so its prefetchers
 * @prefetchers: the bits of MSR 0x1A4 that each turn one off; 0 if unknown
 * @fixed_on_general: bit N if a general counter can stand in for fixed counter N
 * @nr_metrics: the bytes in its top-down metrics register
 * @general: bit N for general counter N. There may be holes.
 * @fixed: the same for fixed counters
 * @unreliable: general counters that the CPU also uses for itself
 * @events_listed: bit N if CPUID speaks of architectural event N
 * @events_present: bit N if it counts
 * @selector_bits: all that a selector takes, mode, enable and interrupt included
 * @selector_msr: of general counter 0
 * @counter_msr: of general counter 0
 * @stride: from one general counter's registers to the next's
 * @fixed_msr: of fixed counter 0
 * @fixed_stride: from one fixed counter to the next
 * @fixed_control_msr: 0 if absent, as are the next three
 * @global_control_msr: a bit for each counter
 * @global_status_msr: its overflows
 * @global_clear_msr: acknowledges them
 * @extra_bits: valid in each extra register; 0 if it is absent or unknown
 * @offcore_code: event and unit mask that read each offcore register
 * @frontend_codes: those that read the front-end register, ended by 0
 * @constraints: the first match holds; ended by one without counters
 *
 * Set up once and never changed or freed, so it needs no lock.
 */
struct rawpmu_pmu {
	u8 index;
	bool amd;
	u8 version;
	u8 core_type;
	u8 general_width;
	u8 fixed_width;
	bool full_writes;
	bool merges;
	bool unlisted;
	bool smt_miscounts;
	bool shares_l2;
	u16 prefetchers;
	u8 fixed_on_general;
	u8 nr_metrics;
	u32 general;
	u32 fixed;
	u32 unreliable;
	u32 events_listed;
	u32 events_present;
	u64 selector_bits;
	u32 selector_msr;
	u32 counter_msr;
	u32 stride;
	u32 fixed_msr;
	u32 fixed_stride;
	u32 fixed_control_msr;
	u32 global_control_msr;
	u32 global_status_msr;
	u32 global_clear_msr;
	u64 extra_bits[RAWPMU_NR_EXTRA_REGS];
	u16 offcore_code[2];
	const u16 *frontend_codes;
	const struct rawpmu_constraint *constraints;
};

/* NULL if @cpu has no counters, or has not been online since the module loaded. */
const struct rawpmu_pmu *rawpmu_pmu_of(unsigned int cpu);

static inline const struct rawpmu_pmu *rawpmu_this_pmu(void)
{
	return rawpmu_pmu_of(smp_processor_id());
}

static inline u64 rawpmu_pmu_counters(const struct rawpmu_pmu *pmu)
{
	return pmu->general | (u64)pmu->fixed << RAWPMU_FIRST_FIXED;
}

static inline u32 rawpmu_pmu_selector_msr(const struct rawpmu_pmu *pmu, unsigned int counter)
{
	return pmu->selector_msr + counter * pmu->stride;
}

/* Of a general or a fixed counter. */
static inline u32 rawpmu_pmu_counter_msr(const struct rawpmu_pmu *pmu, unsigned int counter)
{
	if (counter >= RAWPMU_FIRST_FIXED)
		return pmu->fixed_msr + (counter - RAWPMU_FIRST_FIXED) * pmu->fixed_stride;
	return pmu->counter_msr + counter * pmu->stride;
}

static inline u64 rawpmu_pmu_counter_mask(const struct rawpmu_pmu *pmu, unsigned int counter)
{
	unsigned int width = counter < RAWPMU_FIRST_FIXED ? pmu->general_width : pmu->fixed_width;

	return ~0ULL >> (64 - width);
}

/* The bits of a counter that a write sets. */
static inline u64 rawpmu_pmu_writable_mask(const struct rawpmu_pmu *pmu, unsigned int counter)
{
	if (counter < RAWPMU_FIRST_FIXED && !pmu->full_writes)
		return GENMASK_ULL(31, 0);
	return rawpmu_pmu_counter_mask(pmu, counter);
}

static inline u32 rawpmu_pmu_rdpmc_index(unsigned int counter)
{
	return counter < RAWPMU_FIRST_FIXED ? counter : BIT(30) | (counter - RAWPMU_FIRST_FIXED);
}

static inline unsigned int rawpmu_fixed_shift(unsigned int counter)
{
	return 4 * (counter - RAWPMU_FIRST_FIXED);
}

static inline u64 rawpmu_fixed_field(unsigned int counter, u64 bits)
{
	return bits << rawpmu_fixed_shift(counter);
}

static inline u32 rawpmu_pmu_extra_msr(enum rawpmu_extra_reg reg)
{
	return reg == RAWPMU_REG_FRONTEND ? RAWPMU_MSR_FRONTEND : RAWPMU_MSR_OFFCORE_0 + reg;
}

/* Bit N if the event with this unit mask and code is known to read extra register N. */
static inline u8 rawpmu_pmu_extras_read(const struct rawpmu_pmu *pmu, u16 code)
{
	const u16 *known;
	u8 extras = 0;

	if (code && code == pmu->offcore_code[0])
		extras |= BIT(RAWPMU_REG_OFFCORE_0);
	if (code && code == pmu->offcore_code[1])
		extras |= BIT(RAWPMU_REG_OFFCORE_1);
	for (known = pmu->frontend_codes; known && *known; known++) {
		if (code == *known)
			extras |= BIT(RAWPMU_REG_FRONTEND);
	}
	return extras;
}

enum rawpmu_pmu_role {
	RAWPMU_ROLE_NONE,
	RAWPMU_ROLE_SELECTOR,
	RAWPMU_ROLE_COUNTER,
	RAWPMU_ROLE_EXTRA,
	RAWPMU_ROLE_FIXED_CONTROL,
	RAWPMU_ROLE_GLOBAL_CONTROL,
	RAWPMU_ROLE_GLOBAL_STATUS,
	RAWPMU_ROLE_GLOBAL_CLEAR,
};

/*
 * What @msr is, under any of its aliases. *@number becomes its counter, or its
 * enum rawpmu_extra_reg. The functions above then give its usual address.
 */
enum rawpmu_pmu_role rawpmu_pmu_role(const struct rawpmu_pmu *pmu, u32 msr, unsigned int *number);

#endif
