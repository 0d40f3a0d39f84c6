// SPDX-License-Identifier: GPL-2.0
/* The syscalls that need more than a record, in the two ABIs of arm64. */
#include "arch.h"
#include "syscall/arm64.h"

/* With no recorder to pause for KVM, an ioctl is a plain call. */
const u8 rawpmu_syscall_kinds[][RAWPMU_MAX_SYSCALLS] = {
	[RAWPMU_ABI_AARCH64] = { RAWPMU_COMMON_SYSCALLS },
	/* Not every kernel has names for these numbers. */
	[RAWPMU_ABI_ARM] = {
		RAWPMU_32BIT_SYSCALLS,
		[248]	= RAWPMU_SYSCALL_LEAVE,		/* exit_group */
		[387]	= RAWPMU_SYSCALL_LEAVE,		/* execveat */
		[394]	= RAWPMU_SYSCALL_MPROTECT,	/* pkey_mprotect */
		[253]	= RAWPMU_SYSCALL_REMAP_PAGES,
		[305]	= RAWPMU_SYSCALL_SHMAT,
		[306]	= RAWPMU_SYSCALL_SHMDT,
	},
};
