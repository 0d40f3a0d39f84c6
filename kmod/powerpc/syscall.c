// SPDX-License-Identifier: GPL-2.0
/* The syscalls that need more than a record on Power. */
#include "arch.h"
#include "syscall/powerpc.h"

const u8 rawpmu_syscall_kinds[][RAWPMU_MAX_SYSCALLS] = {
	[RAWPMU_ABI_PPC64LE] = {
		RAWPMU_COMMON_SYSCALLS,
		[__NR_ioctl]	= RAWPMU_SYSCALL_IOCTL,
		[__NR_ipc]	= RAWPMU_SYSCALL_IPC,
		[__NR_uselib]	= RAWPMU_SYSCALL_MAP_ANYWHERE,
		[__NR_write]	= RAWPMU_SYSCALL_WRITE,
		[__NR_writev]	= RAWPMU_SYSCALL_WRITE,
		[__NR_pwrite64]	= RAWPMU_SYSCALL_WRITE,
		[__NR_pwritev]	= RAWPMU_SYSCALL_WRITE,
		[__NR_pwritev2]	= RAWPMU_SYSCALL_WRITE,
		[__NR_madvise]	= RAWPMU_SYSCALL_WRITE,
		[__NR_sendfile]	= RAWPMU_SYSCALL_WRITE,
		[__NR_splice]	= RAWPMU_SYSCALL_WRITE,
		[__NR_fallocate] = RAWPMU_SYSCALL_WRITE,
		[__NR_copy_file_range] = RAWPMU_SYSCALL_WRITE,
		[__NR_io_submit] = RAWPMU_SYSCALL_WRITE,
		[__NR_io_uring_enter] = RAWPMU_SYSCALL_WRITE,
		/* These protect writable pages against writes, so that their code looks constant. */
		[__NR_fork]	= RAWPMU_SYSCALL_WRITE,
		[__NR_clone]	= RAWPMU_SYSCALL_WRITE,
		[__NR_clone3]	= RAWPMU_SYSCALL_WRITE,
	},
};
