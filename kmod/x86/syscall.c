// SPDX-License-Identifier: GPL-2.0
/* The syscalls that need more than a record, in the three ABIs of x86-64. */
#include <asm/prctl.h>

#include "arch.h"
#include "syscall/x86.h"

/* Not every kernel has names for the numbers of x32 and i386. */
const u8 rawpmu_syscall_kinds[][RAWPMU_MAX_SYSCALLS] = {
	[RAWPMU_ABI_X86_64] = {
		RAWPMU_COMMON_SYSCALLS,
		[__NR_arch_prctl] = RAWPMU_SYSCALL_MAP_VDSO,
		[__NR_ioctl]	 = RAWPMU_SYSCALL_IOCTL,
#ifdef __NR_uretprobe
		[__NR_uretprobe] = RAWPMU_SYSCALL_URETPROBE,
#endif
	},
	[RAWPMU_ABI_X32] = {
		RAWPMU_COMMON_SYSCALLS,
		[__NR_arch_prctl] = RAWPMU_SYSCALL_MAP_VDSO,
		[514]	= RAWPMU_SYSCALL_IOCTL,
		[520]	= RAWPMU_SYSCALL_LEAVE,		/* execve */
		[545]	= RAWPMU_SYSCALL_LEAVE,		/* execveat */
	},
	[RAWPMU_ABI_I386] = {
		RAWPMU_32BIT_SYSCALLS,
		[252]	= RAWPMU_SYSCALL_LEAVE,		/* exit_group */
		[358]	= RAWPMU_SYSCALL_LEAVE,		/* execveat */
		[54]	= RAWPMU_SYSCALL_IOCTL,
		[380]	= RAWPMU_SYSCALL_MPROTECT,	/* pkey_mprotect */
		[257]	= RAWPMU_SYSCALL_REMAP_PAGES,
		[397]	= RAWPMU_SYSCALL_SHMAT,
		[398]	= RAWPMU_SYSCALL_SHMDT,
		[117]	= RAWPMU_SYSCALL_IPC,
		[90]	= RAWPMU_SYSCALL_OLD_MMAP,
		[384]	= RAWPMU_SYSCALL_MAP_VDSO,	/* arch_prctl */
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
