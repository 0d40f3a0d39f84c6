// SPDX-License-Identifier: GPL-2.0
/* The syscalls that need more than a record, in the three ABIs of x86-64. */
#include <asm/prctl.h>

#include "arch.h"
#include "syscall/x86.h"

#define COMMON_SYSCALLS						\
	[__NR_exit]		= RAWPMU_SYSCALL_LEAVE,		\
	[__NR_exit_group]	= RAWPMU_SYSCALL_LEAVE,		\
	[__NR_execve]		= RAWPMU_SYSCALL_LEAVE,		\
	[__NR_execveat]		= RAWPMU_SYSCALL_LEAVE,		\
	[__NR_setuid]		= RAWPMU_SYSCALL_SETUID,	\
	[__NR_setreuid]		= RAWPMU_SYSCALL_SETUID,	\
	[__NR_setresuid]	= RAWPMU_SYSCALL_SETUID,	\
	[__NR_mmap]		= RAWPMU_SYSCALL_MMAP,		\
	[__NR_mprotect]		= RAWPMU_SYSCALL_MPROTECT,	\
	[__NR_pkey_mprotect]	= RAWPMU_SYSCALL_MPROTECT,	\
	[__NR_munmap]		= RAWPMU_SYSCALL_MUNMAP,	\
	[__NR_remap_file_pages]	= RAWPMU_SYSCALL_REMAP_PAGES,	\
	[__NR_mremap]		= RAWPMU_SYSCALL_MREMAP,	\
	[__NR_brk]		= RAWPMU_SYSCALL_BRK,		\
	[__NR_shmat]		= RAWPMU_SYSCALL_SHMAT,		\
	[__NR_shmdt]		= RAWPMU_SYSCALL_SHMDT,		\
	[__NR_arch_prctl]	= RAWPMU_SYSCALL_MAP_VDSO

/* Not every kernel has names for the numbers of x32 and i386. */
const u8 rawpmu_syscall_kinds[][RAWPMU_MAX_SYSCALLS] = {
	[RAWPMU_ABI_X86_64] = {
		COMMON_SYSCALLS,
		[__NR_ioctl]	 = RAWPMU_SYSCALL_IOCTL,
#ifdef __NR_uretprobe
		[__NR_uretprobe] = RAWPMU_SYSCALL_URETPROBE,
#endif
	},
	[RAWPMU_ABI_X32] = {
		COMMON_SYSCALLS,
		[514]	= RAWPMU_SYSCALL_IOCTL,
		[520]	= RAWPMU_SYSCALL_LEAVE,		/* execve */
		[545]	= RAWPMU_SYSCALL_LEAVE,		/* execveat */
	},
	[RAWPMU_ABI_I386] = {
		[1]	= RAWPMU_SYSCALL_LEAVE,		/* exit */
		[252]	= RAWPMU_SYSCALL_LEAVE,		/* exit_group */
		[11]	= RAWPMU_SYSCALL_LEAVE,		/* execve */
		[358]	= RAWPMU_SYSCALL_LEAVE,		/* execveat */
		[54]	= RAWPMU_SYSCALL_IOCTL,
		[23]	= RAWPMU_SYSCALL_SETUID,
		[70]	= RAWPMU_SYSCALL_SETUID,	/* setreuid */
		[164]	= RAWPMU_SYSCALL_SETUID,	/* setresuid */
		[213]	= RAWPMU_SYSCALL_SETUID,	/* setuid32 */
		[203]	= RAWPMU_SYSCALL_SETUID,	/* setreuid32 */
		[208]	= RAWPMU_SYSCALL_SETUID,	/* setresuid32 */
		[192]	= RAWPMU_SYSCALL_MMAP,		/* mmap2 */
		[125]	= RAWPMU_SYSCALL_MPROTECT,
		[380]	= RAWPMU_SYSCALL_MPROTECT,	/* pkey_mprotect */
		[91]	= RAWPMU_SYSCALL_MUNMAP,
		[257]	= RAWPMU_SYSCALL_REMAP_PAGES,
		[163]	= RAWPMU_SYSCALL_MREMAP,
		[45]	= RAWPMU_SYSCALL_BRK,
		[397]	= RAWPMU_SYSCALL_SHMAT,
		[398]	= RAWPMU_SYSCALL_SHMDT,
		[117]	= RAWPMU_SYSCALL_IPC,
		[90]	= RAWPMU_SYSCALL_OLD_MMAP,
		[384]	= RAWPMU_SYSCALL_MAP_VDSO,	/* arch_prctl */
		[86]	= RAWPMU_SYSCALL_MAP_ANYWHERE,	/* uselib */
	},
};

bool rawpmu_arch_syscall_maps_vdso(const struct rawpmu_syscall *syscall)
{
	int option = syscall->args[0];

	return option >= ARCH_MAP_VDSO_X32 && option <= ARCH_MAP_VDSO_64;
}

/* SYSCALL saves the address after it in RCX. */
bool rawpmu_arch_syscall_resumes_in_place(const struct pt_regs *regs)
{
	return regs->cx == regs->ip;
}
