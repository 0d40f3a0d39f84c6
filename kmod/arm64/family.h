/* SPDX-License-Identifier: GPL-2.0 */
/* The types, constants and inline functions of arch.h on arm64. Only arch.h includes this. */
#ifndef RAWPMU_ARM64_FAMILY_H
#define RAWPMU_ARM64_FAMILY_H

#include <linux/compat.h>

#define RAWPMU_FIRST_ARGUMENT(frame)	((frame)->regs[0])

#include "generic/family.h"

#define RAWPMU_INSN_MAX_SIZE	4
#define RAWPMU_PERF_WAITS	1

/* A counter's number is its bit in PMCNTENSET_EL0, and its unit. */
#define RAWPMU_NR_COUNTERS	31
#define RAWPMU_UNITS_COUNTERS	GENMASK_ULL(RAWPMU_NR_COUNTERS - 1, 0)
/* The cycle counter is the reservation's, so only a raw write uses this. */
#define RAWPMU_UNIT_CYCLES	BIT_ULL(31)
#define RAWPMU_UNITS_GLOBAL	BIT_ULL(32)

/**
 * struct rawpmu_arch_schedule - the register values for one kind of core
 * @types: for each counter among the schedule's units, its PMEVTYPER
 * @counts: the count that it adds to
 */
struct rawpmu_arch_schedule {
	u32 types[RAWPMU_NR_COUNTERS];
	u8 counts[RAWPMU_NR_COUNTERS];
};

/**
 * struct rawpmu_arch_running - a schedule between its start and its stop
 * @schedule: that schedule
 * @programmed: the counters that hold our values
 * @invalid: the counters whose values mean nothing any more
 * @changed: the register that last made one so
 * @counters: for each, its PMEVTYPER as we found it and its latest value
 */
struct rawpmu_arch_running {
	const struct rawpmu_schedule *schedule;
	unsigned long programmed;
	unsigned long invalid;
	struct rawpmu_mismatch changed;
	struct {
		u64 type_before;
		u32 value;
	} counters[RAWPMU_NR_COUNTERS];
};

static inline void rawpmu_arch_syscall_identify(struct pt_regs *regs,
						struct rawpmu_syscall *syscall)
{
	syscall->nr = syscall_get_nr(current, regs);
	syscall->abi = is_compat_task() ? RAWPMU_ABI_ARM : RAWPMU_ABI_AARCH64;
}

static inline bool rawpmu_arch_syscall_is_32bit(const struct rawpmu_syscall *syscall)
{
	return syscall->abi == RAWPMU_ABI_ARM;
}

static inline u8 rawpmu_arch_syscall_pointer_size(const struct rawpmu_syscall *syscall)
{
	return syscall->abi == RAWPMU_ABI_ARM ? sizeof(u32) : sizeof(u64);
}

static inline void rawpmu_arch_syscall_replace_error(struct pt_regs *regs, int error)
{
	syscall_set_return_value(current, regs, error, 0);
}

static inline long rawpmu_arch_syscall_result(struct pt_regs *regs)
{
	long value = syscall_get_return_value(current, regs);

	return syscall_get_error(current, regs) ?: is_compat_task() ? (u32)value : value;
}

static inline unsigned long rawpmu_arch_frame_pointer(struct pt_regs *regs)
{
	return compat_user_mode(regs) ? regs->compat_fp : regs->regs[29];
}

/* With no recorder, no history needs a branch that the kernel has emulated. */
static inline bool rawpmu_arch_decode(const u8 *code, unsigned int size, u64 address,
				      struct pt_regs *regs, struct rawpmu_insn *insn)
{
	return false;
}

int rawpmu_sysreg_read(u32 address, u64 *value);

static inline int rawpmu_arch_msr_read(u32 address, u64 *value)
{
	return rawpmu_sysreg_read(address, value);
}

#endif
