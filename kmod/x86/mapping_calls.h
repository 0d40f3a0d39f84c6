/* SPDX-License-Identifier: GPL-2.0 */
/* The syscalls that can change a process's executable mappings. */
#ifndef RAWPMU_X86_MAPPING_CALLS_H
#define RAWPMU_X86_MAPPING_CALLS_H

#include <asm/prctl.h>

#include "syscall_abi.h"

enum rawpmu_mapping_call {
	RAWPMU_MAPS_NOTHING,
	RAWPMU_MAPS_MMAP,	/* returns the start; length, protection and flags follow it */
	RAWPMU_MAPS_MPROTECT,	/* start, length, protection */
	RAWPMU_MAPS_MUNMAP,	/* start, length */
	RAWPMU_MAPS_REPLACE,	/* the same, but maps something there */
	RAWPMU_MAPS_MREMAP,	/* start, old length, new length; returns the new start */
	RAWPMU_MAPS_BRK,	/* returns the heap's new end */
	RAWPMU_MAPS_SHMAT,	/* segment, start or 0, flags; returns the start */
	RAWPMU_MAPS_SHMDT,	/* start */
	RAWPMU_MAPS_IPC,	/* may be shmat or shmdt: call, segment, flags, result, start */
	RAWPMU_MAPS_RETURNED,	/* returns the start, and no more is at hand */
	RAWPMU_MAPS_VDSO,	/* arch_prctl, with some of its options */
	RAWPMU_MAPS_ANYWHERE,	/* its arguments do not say */
};

#define RAWPMU_MAPPING_NRS	512

#define RAWPMU_MAPPING_CALLS_64 { \
	[__NR_mmap]		= RAWPMU_MAPS_MMAP, \
	[__NR_mprotect]		= RAWPMU_MAPS_MPROTECT, \
	[__NR_pkey_mprotect]	= RAWPMU_MAPS_MPROTECT, \
	[__NR_munmap]		= RAWPMU_MAPS_MUNMAP, \
	[__NR_remap_file_pages]	= RAWPMU_MAPS_REPLACE, \
	[__NR_mremap]		= RAWPMU_MAPS_MREMAP, \
	[__NR_brk]		= RAWPMU_MAPS_BRK, \
	[__NR_shmat]		= RAWPMU_MAPS_SHMAT, \
	[__NR_shmdt]		= RAWPMU_MAPS_SHMDT, \
	[__NR_arch_prctl]	= RAWPMU_MAPS_VDSO, \
}

/* A table, because every syscall of a traced thread asks. */
static inline enum rawpmu_mapping_call rawpmu_mapping_call(const struct rawpmu_syscall *call)
{
	static const u8 kinds[][RAWPMU_MAPPING_NRS] = {
		[RAWPMU_ABI_X86_64] = RAWPMU_MAPPING_CALLS_64,
		[RAWPMU_ABI_X32] = RAWPMU_MAPPING_CALLS_64,
		[RAWPMU_ABI_I386] = {
			[192]	= RAWPMU_MAPS_MMAP,	/* mmap2 */
			[125]	= RAWPMU_MAPS_MPROTECT,
			[380]	= RAWPMU_MAPS_MPROTECT,	/* pkey_mprotect */
			[91]	= RAWPMU_MAPS_MUNMAP,
			[257]	= RAWPMU_MAPS_REPLACE,	/* remap_file_pages */
			[163]	= RAWPMU_MAPS_MREMAP,
			[45]	= RAWPMU_MAPS_BRK,
			[397]	= RAWPMU_MAPS_SHMAT,
			[398]	= RAWPMU_MAPS_SHMDT,
			[117]	= RAWPMU_MAPS_IPC,
			[90]	= RAWPMU_MAPS_RETURNED,	/* the first mmap */
			[384]	= RAWPMU_MAPS_VDSO,
			[86]	= RAWPMU_MAPS_ANYWHERE,	/* uselib */
		},
	};
	u8 kind = kinds[call->abi][(unsigned int)call->nr % RAWPMU_MAPPING_NRS];

	if (likely(!kind) || rawpmu_syscall_index(call) >= RAWPMU_MAPPING_NRS)
		return RAWPMU_MAPS_NOTHING;
	return kind;
}

static inline bool rawpmu_option_maps_vdso(int option)
{
	return option >= ARCH_MAP_VDSO_X32 && option <= ARCH_MAP_VDSO_64;
}

#endif
