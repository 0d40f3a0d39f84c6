// SPDX-License-Identifier: GPL-2.0
#include "hops.h"

/* sc reports an error in CR0, with a positive number. */
__asm__(".pushsection .text; .balign 4;"
	".globl hop_syscall, after_hop_syscall, hop_jump, hop_jump_from;"
	".globl hop_return, hop_return_from, hop_forever;"
	".globl hop_syscall_at, hop_circle, hop_circle_end;"
	"hop_syscall: mr 0, 3; mr 3, 4; mr 4, 5; mr 5, 6; li 6, 0;"
	THE_HOPS "hop_syscall_at: sc; after_hop_syscall: neg 9, 3; isel 3, 9, 3, 3; blr;"
	"hop_jump: mtctr 3;" THE_HOPS "hop_jump_from: bctr;"
	"hop_return: mtlr 3;" THE_HOPS "hop_return_from: blr;"
	"hop_forever: li 9, 1; stw 9, 0(3); hop_circle:" THE_HOPS "hop_circle_end: b hop_circle;"
	".popsection");
