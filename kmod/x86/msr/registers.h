/* SPDX-License-Identifier: GPL-2.0 */
/* Raw registers: what each one is, and getting at it on this CPU. */
#ifndef RAWPMU_X86_REGISTERS_H
#define RAWPMU_X86_REGISTERS_H

#include <linux/cpumask.h>
#include <linux/errno.h>
#include <linux/types.h>
#include <asm/asm.h>

#include "x86/msr_io.h"

/**
 * struct rawpmu_register - what the module knows about an address
 * @home: the one of its aliases that takes back any value read from it
 * @claims: it belongs to the PMU, so a write needs the claim
 * @unit: its RAWPMU_UNIT_*, or 0
 * @writable: its line of the built-in allowlist
 * @unsafe: bits that raise an interrupt or make the CPU write to memory. perf
 *	leaves some set in registers that it has disabled, so a write may clear
 *	them, and may not keep them.
 * @clearable: perf leaves other bits in it too, such as adaptive PEBS or
 *	metrics, so a write may clear any bit
 * @narrow: a write to this alias takes 32 bits, and extends their sign
 * @is_command: a write makes it act, as by clearing a status, and is not stored
 * @control: for one that changes by itself, as a counter or an LBR entry does,
 *	the register that starts it; otherwise 0
 * @enables: the bits of @control that do so
 */
struct rawpmu_register {
	u32 home;
	bool claims;
	u64 unit;
	u64 writable;
	u64 unsafe;
	bool clearable;
	bool narrow;
	bool is_command;
	u32 control;
	u64 enables;
};

struct rawpmu_register rawpmu_register_describe(unsigned int cpu, u32 address);

/* Whether @other is online and may have the very same @reg as @cpu, if it has no unit. */
bool rawpmu_register_may_share(const struct rawpmu_register *reg, unsigned int cpu,
			       unsigned int other);

/* The next address above @address that has writable bits on @cpu, or 0. */
u32 rawpmu_register_next_writable(unsigned int cpu, u32 address);

/* The rest act on this CPU, and those that can fault then return nonzero. */

/* The kernel's own accessor is a call, which would be most of the cost of a batch. */
static __always_inline int rawpmu_register_read(u32 address, u64 *value)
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

static inline int rawpmu_register_write(u32 address, u64 value)
{
	return rawpmu_wrmsr_safe(address, value);
}

/* Changes only @bits: the others may be the kernel's. Interrupts must be off. */
int rawpmu_register_update(const struct rawpmu_register *reg, u64 bits, u64 value);

/*
 * Reads @reg into *@now, and tells whether @bits fail to hold their @value. False
 * for a register that cannot be expected to: a command, or one that is running.
 */
bool rawpmu_register_differs(const struct rawpmu_register *reg, u64 bits, u64 value, u64 *now);

/* Acknowledges any overflow that was made through @reg, which would puzzle perf. */
void rawpmu_register_clear_overflow(const struct rawpmu_register *reg);

#endif
