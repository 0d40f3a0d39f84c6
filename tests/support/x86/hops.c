// SPDX-License-Identifier: GPL-2.0
#include "hops.h"

__asm__(".pushsection .text;"
	".globl hop_syscall, after_hop_syscall, hop_jump, hop_jump_from;"
	".globl hop_return, hop_return_from, hop_forever;"
	".globl hop_syscall_at, hop_circle, hop_circle_end;"
	"hop_syscall: mov %rdi, %rax; mov %rsi, %rdi; mov %rdx, %rsi; mov %rcx, %rdx;"
	"xor %r10d, %r10d;"
	THE_HOPS "hop_syscall_at: syscall; after_hop_syscall: ret;"
	"hop_jump:" THE_HOPS "hop_jump_from: jmp *%rdi;"
	"hop_return: push %rdi;" THE_HOPS "hop_return_from: ret;"
	"hop_forever: movl $1, (%rdi); hop_circle:" THE_HOPS "hop_circle_end: jmp hop_circle;"
	".popsection");
