/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The syscall ABIs. A call's index is its place in its ABI's table: its number without x32's bit. */
#ifndef SYSCALL_ABI_H
#define SYSCALL_ABI_H

#include <stdbool.h>

#include "rawpmu.h"

#define NR_ABIS			(RAWPMU_ABI_PPC64LE + 1)
#define X32_SYSCALL_BIT		0x40000000

/* The ABI of ordinary programs on the machine that has @abi. */
static inline enum rawpmu_abi abi_native(enum rawpmu_abi abi)
{
	if (abi <= RAWPMU_ABI_X32)
		return RAWPMU_ABI_X86_64;
	return abi == RAWPMU_ABI_PPC64LE ? abi : RAWPMU_ABI_AARCH64;
}

static inline bool abi_is_native(enum rawpmu_abi abi)
{
	return abi == abi_native(abi);
}

/* Whether its registers have 32 bits. x32's have 64. */
static inline bool abi_is_32bit(enum rawpmu_abi abi)
{
	return abi == RAWPMU_ABI_I386 || abi == RAWPMU_ABI_ARM;
}

/* Whether it has socketcall and ipc, which have the same numbers wherever they exist. */
static inline bool abi_has_subcalls(enum rawpmu_abi abi)
{
	return abi == RAWPMU_ABI_I386 || abi == RAWPMU_ABI_PPC64LE;
}

/* It is out of range for a negative or a huge number. */
static inline unsigned int syscall_index(enum rawpmu_abi abi, int nr)
{
	return abi == RAWPMU_ABI_X32 ? nr & ~X32_SYSCALL_BIT : nr;
}

static inline int syscall_number(enum rawpmu_abi abi, unsigned int index)
{
	return (int)(abi == RAWPMU_ABI_X32 ? index | X32_SYSCALL_BIT : index);
}

#endif /* SYSCALL_ABI_H */
