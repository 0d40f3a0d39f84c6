/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The syscalls that need special care in some ABI. */
#ifndef TRACE_SYSCALLS_ABI_H
#define TRACE_SYSCALLS_ABI_H

#include <linux/audit.h>

#include "syscall-abi.h"

/* The headers can name only one ABI's numbers at a time. */
#define I386_SIGNAL		48
#define I386_OLD_MMAP		90	/* its arguments are in memory */
#define I386_MUNMAP		91
#define I386_SOCKETCALL		102
#define I386_IPC		117
#define I386_RT_SIGACTION	174

/* The first argument of those two picks a subcall. ipc takes the upper bits for a version. */
#define SUBCALL_MASK		0xffff
#define LAST_SUBCALL		24

/* From what seccomp and ptrace report. They count x32 as AUDIT_ARCH_X86_64. */
static inline enum rawpmu_abi syscall_abi(uint32_t audit_arch, int nr)
{
	if (audit_arch == AUDIT_ARCH_I386)
		return RAWPMU_ABI_I386;
	return nr >= X32_SYSCALL_BIT ? RAWPMU_ABI_X32 : RAWPMU_ABI_X86_64;
}

static inline bool syscall_has_subcalls(enum rawpmu_abi abi, int nr)
{
	return abi_has_subcalls(abi) && (nr == I386_SOCKETCALL || nr == I386_IPC);
}

#endif /* TRACE_SYSCALLS_ABI_H */
