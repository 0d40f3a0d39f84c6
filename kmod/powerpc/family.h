/* SPDX-License-Identifier: GPL-2.0 */
/* The types, constants and inline functions of arch.h on Power. Only arch.h includes this. */
#ifndef RAWPMU_POWERPC_FAMILY_H
#define RAWPMU_POWERPC_FAMILY_H

#include <linux/compat.h>

#define RAWPMU_FIRST_ARGUMENT(frame)	((frame)->gpr[3])

#include "generic/family.h"
#include "insn.h"

#define RAWPMU_PERF_WAITS	0

/* The counters share their control registers, so they are all one unit. */
#define RAWPMU_UNITS_COUNTERS	BIT_ULL(0)
#define RAWPMU_UNITS_GLOBAL	0

#define RAWPMU_NR_PMCS		6

/* The registers that choose events. MMCR0 only starts and stops them. */
enum rawpmu_selector {
	RAWPMU_MMCR1,
	RAWPMU_MMCR2,
	RAWPMU_MMCR3,
	RAWPMU_NR_SELECTORS
};

/**
 * struct rawpmu_arch_schedule - the register values
 * @pmcs: bit N if PMC N + 1 is in use
 * @counts: the count that each of those adds to
 * @mmcra: its bits for marked events
 * @selectors: by enum rawpmu_selector
 */
struct rawpmu_arch_schedule {
	unsigned long pmcs;
	u8 counts[RAWPMU_NR_PMCS];
	u64 mmcra;
	u64 selectors[RAWPMU_NR_SELECTORS];
};

/**
 * struct rawpmu_arch_running - a schedule between its start and its stop
 * @schedule: that schedule
 * @started: its values were written
 * @invalid: someone else has used the PMU since
 * @changed: the register that showed it
 * @before: the selectors as we found them
 * @values: each PMC's latest reading
 */
struct rawpmu_arch_running {
	const struct rawpmu_schedule *schedule;
	bool started;
	bool invalid;
	struct rawpmu_mismatch changed;
	u64 before[RAWPMU_NR_SELECTORS];
	u32 values[RAWPMU_NR_PMCS];
};

static inline void rawpmu_arch_syscall_identify(struct pt_regs *regs,
						struct rawpmu_syscall *syscall)
{
	syscall->nr = syscall_get_nr(current, regs);
	syscall->abi = RAWPMU_ABI_PPC64LE;
}

static inline bool rawpmu_arch_syscall_is_32bit(const struct rawpmu_syscall *syscall)
{
	return false;
}

static inline u8 rawpmu_arch_syscall_pointer_size(const struct rawpmu_syscall *syscall)
{
	return sizeof(u64);
}

/* Unlike r3, it is a negative errno after both sc and scv. */
static inline long rawpmu_arch_syscall_result(struct pt_regs *regs)
{
	return regs->result;
}

static inline void rawpmu_arch_syscall_replace_error(struct pt_regs *regs, int error)
{
	/* sc returns a positive errno. */
	syscall_set_return_value(current, regs, trap_is_scv(regs) ? error : -error, 0);
	regs->result = error;
}

static inline unsigned long rawpmu_arch_frame_pointer(struct pt_regs *regs)
{
	return regs->gpr[31];
}

static inline bool rawpmu_arch_decode(const u8 *code, unsigned int size, u64 address,
				      struct pt_regs *regs, struct rawpmu_insn *insn)
{
	u32 word;

	if (size < sizeof(word))
		return false;
	memcpy(&word, code, sizeof(word));
	rawpmu_insn_decode(word, address, insn);
	return true;
}

#endif
