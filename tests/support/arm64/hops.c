// SPDX-License-Identifier: GPL-2.0
#include "hops.h"

__asm__(".pushsection .text; .balign 4;"
	".globl hop_syscall, after_hop_syscall, hop_jump, hop_jump_from;"
	".globl hop_return, hop_return_from, hop_forever;"
	".globl hop_syscall_at, hop_circle, hop_circle_end;"
	"hop_syscall: mov x8, x0; mov x0, x1; mov x1, x2; mov x2, x3; mov x3, 0;"
	THE_HOPS "hop_syscall_at: svc 0; after_hop_syscall: ret;"
	"hop_jump:" THE_HOPS "hop_jump_from: br x0;"
	"hop_return:" THE_HOPS "hop_return_from: ret x0;"
	"hop_forever: mov w9, 1; str w9, [x0]; hop_circle:" THE_HOPS "hop_circle_end: b hop_circle;"
	".popsection");
