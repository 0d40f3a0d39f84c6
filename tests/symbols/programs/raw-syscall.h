/* SPDX-License-Identifier: GPL-2.0 */
/* A syscall that takes no branch, and needs no C library. */
#ifndef RAW_SYSCALL_H
#define RAW_SYSCALL_H

#include <sys/syscall.h>

static inline __attribute__((__always_inline__)) long
raw_syscall(long nr, long a, long b, long c, long d, long e)
{
	__asm__ __volatile__("mov %4, %%r10; mov %5, %%r8; xor %%r9d, %%r9d; syscall"
			     : "+a"(nr) : "D"(a), "S"(b), "d"(c), "g"(d), "g"(e)
			     : "rcx", "r8", "r9", "r10", "r11", "memory");
	return nr;
}

#define mark()	raw_syscall(SYS_getppid, 0, 0, 0, 0, 0)

#endif
