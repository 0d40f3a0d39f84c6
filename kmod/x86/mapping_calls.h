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

static inline enum rawpmu_mapping_call rawpmu_mapping_call_i386(unsigned int nr)
{
	switch (nr) {
	case 192:	/* mmap2 */
		return RAWPMU_MAPS_MMAP;
	case 125:	/* mprotect */
	case 380:	/* pkey_mprotect */
		return RAWPMU_MAPS_MPROTECT;
	case 91:	/* munmap */
		return RAWPMU_MAPS_MUNMAP;
	case 257:	/* remap_file_pages */
		return RAWPMU_MAPS_REPLACE;
	case 163:	/* mremap */
		return RAWPMU_MAPS_MREMAP;
	case 90:	/* the first mmap */
		return RAWPMU_MAPS_RETURNED;
	case 397:
		return RAWPMU_MAPS_SHMAT;
	case 45:
		return RAWPMU_MAPS_BRK;
	case 398:
		return RAWPMU_MAPS_SHMDT;
	case 117:
		return RAWPMU_MAPS_IPC;
	case 86:	/* uselib */
		return RAWPMU_MAPS_ANYWHERE;
	case 384:
		return RAWPMU_MAPS_VDSO;
	default:
		return RAWPMU_MAPS_NOTHING;
	}
}

static inline enum rawpmu_mapping_call rawpmu_mapping_call(const struct rawpmu_syscall *call)
{
	if (call->abi == RAWPMU_ABI_I386)
		return rawpmu_mapping_call_i386(call->nr);

	switch (rawpmu_syscall_index(call)) {
	case __NR_mmap:
		return RAWPMU_MAPS_MMAP;
	case __NR_mprotect:
	case __NR_pkey_mprotect:
		return RAWPMU_MAPS_MPROTECT;
	case __NR_munmap:
		return RAWPMU_MAPS_MUNMAP;
	case __NR_remap_file_pages:
		return RAWPMU_MAPS_REPLACE;
	case __NR_mremap:
		return RAWPMU_MAPS_MREMAP;
	case __NR_shmat:
		return RAWPMU_MAPS_SHMAT;
	case __NR_brk:
		return RAWPMU_MAPS_BRK;
	case __NR_shmdt:
		return RAWPMU_MAPS_SHMDT;
	case __NR_arch_prctl:
		return RAWPMU_MAPS_VDSO;
	default:
		return RAWPMU_MAPS_NOTHING;
	}
}

static inline bool rawpmu_option_maps_vdso(int option)
{
	return option >= ARCH_MAP_VDSO_X32 && option <= ARCH_MAP_VDSO_64;
}

#endif
