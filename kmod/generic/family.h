/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a family.h that arm64 and powerpc have in common. */
#ifndef RAWPMU_GENERIC_FAMILY_H
#define RAWPMU_GENERIC_FAMILY_H

#include <asm/syscall.h>

/* A breakpoint leaves the instruction pointer on itself. */
#define RAWPMU_BREAKPOINT_ADVANCE	0

/* Counters have 32 bits, and an event can happen ten times in a cycle. */
#define RAWPMU_COLLECT_MS		50

/* The kernel reuses its own ids of address spaces. */
#define RAWPMU_MM_ID_IS_POINTER		1

struct rawpmu_insn {
	u32 kind;
	u64 next;
	u64 target;
};

/* No watchpoint stops a recorder here, and the kernel has no way for a module to suspend one. */
static inline bool rawpmu_arch_watchpoint_armed(void)
{
	return false;
}

static inline unsigned long rawpmu_arch_suspend_watchpoints(void)
{
	return 0;
}

static inline void rawpmu_arch_resume_watchpoints(unsigned long suspended)
{
}

static inline u64 rawpmu_arch_mm_id(const struct mm_struct *mm)
{
	return (unsigned long)mm;
}

static inline unsigned int rawpmu_arch_syscall_index(const struct rawpmu_syscall *syscall)
{
	return syscall->nr;
}

static inline void rawpmu_arch_syscall_read_args(struct pt_regs *regs,
						 struct rawpmu_syscall *syscall, bool at_entry)
{
	unsigned long args[ARRAY_SIZE(syscall->args)];
	unsigned int i;

	syscall_get_arguments(current, regs, args);
	/*
	 * The first is the kernel's copy, which misses a change by a debugger at the entry. At the
	 * exit the register has the result, so a mapping's range then widens to cover both values.
	 */
	if (at_entry)
		args[0] = RAWPMU_FIRST_ARGUMENT(regs);
	for (i = 0; i < ARRAY_SIZE(args); i++)
		syscall->args[i] = is_compat_task() ? (u32)args[i] : args[i];
}

extern const u8 rawpmu_syscall_kinds[][RAWPMU_MAX_SYSCALLS];

static inline u8 rawpmu_arch_syscall_kind(const struct rawpmu_syscall *syscall)
{
	/* The remainder keeps the load in bounds, under speculation too. */
	u8 kind = rawpmu_syscall_kinds[syscall->abi][(u32)syscall->nr % RAWPMU_MAX_SYSCALLS];

	return (u32)syscall->nr < RAWPMU_MAX_SYSCALLS ? kind : 0;
}

static inline u8 rawpmu_arch_syscall_layout(const struct rawpmu_syscall *syscall)
{
	return rawpmu_syscall_layouts[syscall->abi][(u32)syscall->nr % RAWPMU_MAX_SYSCALLS];
}

#endif
