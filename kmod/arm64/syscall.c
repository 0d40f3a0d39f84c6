// SPDX-License-Identifier: GPL-2.0
/* The syscalls that need more than a record, in the two ABIs of arm64. */
#include "arch.h"
#include "syscall/arm64.h"

/* With no recorder to pause for KVM, an ioctl is a plain call. */
const u8 rawpmu_syscall_kinds[][RAWPMU_MAX_SYSCALLS] = {
	[RAWPMU_ABI_AARCH64] = { RAWPMU_COMMON_SYSCALLS },
	/* Not every kernel has names for these numbers. */
	[RAWPMU_ABI_ARM] = {
		[1]	= RAWPMU_SYSCALL_LEAVE,		/* exit */
		[248]	= RAWPMU_SYSCALL_LEAVE,		/* exit_group */
		[11]	= RAWPMU_SYSCALL_LEAVE,		/* execve */
		[387]	= RAWPMU_SYSCALL_LEAVE,		/* execveat */
		[23]	= RAWPMU_SYSCALL_SETUID,
		[70]	= RAWPMU_SYSCALL_SETUID,	/* setreuid */
		[164]	= RAWPMU_SYSCALL_SETUID,	/* setresuid */
		[213]	= RAWPMU_SYSCALL_SETUID,	/* setuid32 */
		[203]	= RAWPMU_SYSCALL_SETUID,	/* setreuid32 */
		[208]	= RAWPMU_SYSCALL_SETUID,	/* setresuid32 */
		[192]	= RAWPMU_SYSCALL_MMAP,		/* mmap2 */
		[125]	= RAWPMU_SYSCALL_MPROTECT,
		[394]	= RAWPMU_SYSCALL_MPROTECT,	/* pkey_mprotect */
		[91]	= RAWPMU_SYSCALL_MUNMAP,
		[253]	= RAWPMU_SYSCALL_REMAP_PAGES,
		[163]	= RAWPMU_SYSCALL_MREMAP,
		[45]	= RAWPMU_SYSCALL_BRK,
		[305]	= RAWPMU_SYSCALL_SHMAT,
		[306]	= RAWPMU_SYSCALL_SHMDT,
		[86]	= RAWPMU_SYSCALL_MAP_ANYWHERE,	/* uselib */
	},
};
