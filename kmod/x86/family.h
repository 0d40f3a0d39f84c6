/* SPDX-License-Identifier: GPL-2.0 */
/* The types, constants and inline functions of arch.h on x86-64. Only arch.h includes this. */
#ifndef RAWPMU_X86_FAMILY_H
#define RAWPMU_X86_FAMILY_H

#include <linux/compat.h>
#include <asm/asm.h>
#include <asm/debugreg.h>
#include <asm/syscall.h>

#include "insn.h"

#define RAWPMU_BREAKPOINT_ADVANCE 1
#define RAWPMU_MM_ID_IS_POINTER	0
#define RAWPMU_PERF_WAITS	0

/* The narrowest counters have 40 bits. */
#define RAWPMU_COLLECT_MS	250

/* A counter's number is its bit in GLOBAL_CTRL: general ones first, then fixed. */
#define RAWPMU_FIRST_FIXED	32
#define RAWPMU_NR_FIXED		16
#define RAWPMU_NR_COUNTERS	(RAWPMU_FIRST_FIXED + RAWPMU_NR_FIXED)

/* The bytes of Intel's top-down metrics register. Each is a share of fixed counter 3's slots. */
#define RAWPMU_NR_METRICS	8

/* A counter's number is its unit too. pmu/pmu.h has the other units. */
#define RAWPMU_UNITS_COUNTERS	GENMASK_ULL(RAWPMU_NR_COUNTERS - 1, 0)
#define RAWPMU_UNITS_GLOBAL	BIT_ULL(52)

/* The extra registers, which refine an event. */
enum rawpmu_extra_reg {
	RAWPMU_REG_OFFCORE_0,
	RAWPMU_REG_OFFCORE_1,
	RAWPMU_REG_FRONTEND,
	RAWPMU_NR_EXTRA_REGS,
};

/**
 * struct rawpmu_assignment - one counter in use
 * @control: a general counter's selector, or a fixed one's four bits. Zero if the
 *	counter only shows RDPMC a count that does not grow on this kind of core.
 * @counter: its number
 * @count: the count that it adds to, or RAWPMU_NO_COUNT
 * @extras: bit N if it reads extra register N
 */
struct rawpmu_assignment {
	u64 control;
	u8 counter;
	u8 count;
	u8 extras;
};

/**
 * struct rawpmu_arch_schedule - the register values for one kind of core
 * @extras: bit N if extra register N is in use
 * @nr: the number of @assignments
 * @metric_counts: the counts that come from the metrics register
 * @metrics: the same, by its byte
 * @extra: the extra registers' values
 * @assignments: in no order
 */
struct rawpmu_arch_schedule {
	u8 extras;
	u8 nr;
	u32 metric_counts;
	u32 metrics[RAWPMU_NR_METRICS];
	u64 extra[RAWPMU_NR_EXTRA_REGS];
	struct rawpmu_assignment assignments[RAWPMU_NR_COUNTERS];
};

/**
 * struct rawpmu_arch_running - a schedule between its start and its stop
 * @schedule: that schedule
 * @programmed: the counters that hold our values
 * @invalid: the counters whose values mean nothing any more
 * @changed: the register that last made one so, with our value and the one found
 * @global_before: the global control as we found it
 * @fixed_before: the fixed counters' control as we found it
 * @extra_before: the extra registers as we found them
 * @counters: for each assignment, its selector as we found it and its latest value
 */
struct rawpmu_arch_running {
	const struct rawpmu_schedule *schedule;
	u64 programmed;
	u64 invalid;
	struct rawpmu_mismatch changed;
	u64 global_before;
	u64 fixed_before;
	u64 extra_before[RAWPMU_NR_EXTRA_REGS];
	struct {
		u64 selector_before;
		u64 value;
	} counters[RAWPMU_NR_COUNTERS];
};

static inline bool rawpmu_arch_watchpoint_armed(void)
{
	return hw_breakpoint_active();
}

/* The ABI belongs to the syscall, not to the task: a 64-bit program can use int 0x80. */
static inline void rawpmu_arch_syscall_identify(struct pt_regs *regs,
						struct rawpmu_syscall *syscall)
{
	syscall->nr = syscall_get_nr(current, regs);
	if (in_ia32_syscall())
		syscall->abi = RAWPMU_ABI_I386;
	else if (syscall->nr >= __X32_SYSCALL_BIT)
		syscall->abi = RAWPMU_ABI_X32;
	else
		syscall->abi = RAWPMU_ABI_X86_64;
}

static inline bool rawpmu_arch_syscall_is_32bit(const struct rawpmu_syscall *syscall)
{
	return syscall->abi == RAWPMU_ABI_I386;
}

static inline unsigned int rawpmu_arch_syscall_index(const struct rawpmu_syscall *syscall)
{
	return syscall->abi == RAWPMU_ABI_X32 ? syscall->nr & ~__X32_SYSCALL_BIT : syscall->nr;
}

static inline void rawpmu_arch_syscall_read_args(struct pt_regs *regs,
						 struct rawpmu_syscall *syscall, bool at_entry)
{
	u64 *args = syscall->args;

	if (syscall->abi == RAWPMU_ABI_I386) {
		args[0] = (u32)regs->bx;
		args[1] = (u32)regs->cx;
		args[2] = (u32)regs->dx;
		args[3] = (u32)regs->si;
		args[4] = (u32)regs->di;
		args[5] = (u32)regs->bp;
	} else {
		args[0] = regs->di;
		args[1] = regs->si;
		args[2] = regs->dx;
		args[3] = regs->r10;
		args[4] = regs->r8;
		args[5] = regs->r9;
	}
}

static inline void rawpmu_arch_syscall_replace_error(struct pt_regs *regs, int error)
{
	syscall_set_return_value(current, regs, error, 0);
}

static inline long rawpmu_arch_syscall_result(struct pt_regs *regs)
{
	long value = syscall_get_return_value(current, regs);

	return syscall_get_error(current, regs) ?: in_ia32_syscall() ? (u32)value : value;
}

static inline unsigned long rawpmu_arch_frame_pointer(struct pt_regs *regs)
{
	return frame_pointer(regs);
}

extern const u8 rawpmu_syscall_kinds[][RAWPMU_MAX_SYSCALLS];

static inline u8 rawpmu_arch_syscall_kind(const struct rawpmu_syscall *syscall)
{
	/* The remainder keeps the load in bounds, under speculation too. */
	u8 kind = rawpmu_syscall_kinds[syscall->abi][(u32)syscall->nr % RAWPMU_MAX_SYSCALLS];

	return kind && rawpmu_arch_syscall_index(syscall) < RAWPMU_MAX_SYSCALLS ? kind : 0;
}

static inline u8 rawpmu_arch_syscall_layout(const struct rawpmu_syscall *syscall)
{
	return rawpmu_syscall_layouts[syscall->abi][(u32)syscall->nr % RAWPMU_MAX_SYSCALLS];
}

static inline u8 rawpmu_arch_syscall_pointer_size(const struct rawpmu_syscall *syscall)
{
	return syscall->abi == RAWPMU_ABI_X86_64 ? sizeof(u64) : sizeof(u32);
}

/* A hit would also stop the recorder. */
static __always_inline unsigned long rawpmu_arch_suspend_watchpoints(void)
{
	return hw_breakpoint_active() ? local_db_save() : 0;
}

static __always_inline void rawpmu_arch_resume_watchpoints(unsigned long suspended)
{
	local_db_restore(suspended);
}

static inline u64 rawpmu_arch_mm_id(const struct mm_struct *mm)
{
	return mm->context.ctx_id;
}

static inline bool rawpmu_arch_decode(const u8 *code, unsigned int size, u64 address,
				      struct pt_regs *regs, struct rawpmu_insn *insn)
{
	return rawpmu_insn_decode(code, size, address, user_64bit_mode(regs), insn);
}

/* The kernel's own accessor adds a call and a tracepoint to each read of a batch. */
static inline int rawpmu_arch_msr_read(u32 address, u64 *value)
{
	/* Older compilers allow no output beside a label, hence the clobber. */
	asm goto("1: rdmsr\n\t"
		 "movl %%eax, %0\n\t"
		 "movl %%edx, %1\n\t"
		 _ASM_EXTABLE(1b, (%l[fault]))
		 : : "m" (((u32 *)value)[0]), "m" (((u32 *)value)[1]), "c" (address)
		 : "rax", "rdx", "memory" : fault);
	return 0;
fault:
	return -EIO;
}

#endif
