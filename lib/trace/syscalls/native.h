/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which x86-64 syscall does the job of a call in any ABI. */
#ifndef TRACE_SYSCALLS_NATIVE_H
#define TRACE_SYSCALLS_NATIVE_H

#include "abi.h"

#define NO_NATIVE_SYSCALL	(-1)

/*
 * Sets @native to that syscall's number: mmap's for i386's mmap2, and connect's
 * for a socketcall that connects. Fails only with ENOMEM.
 */
int syscall_to_native(const struct rawpmu_syscall *call, int *native);

#endif /* TRACE_SYSCALLS_NATIVE_H */
