// SPDX-License-Identifier: GPL-2.0
/* The arm64 assembly of the programs with known answers. It has no recorder, so no path. */
#include "selftest/assembly.h"

__asm__(".pushsection .text\n.balign 4\n"
	".Lleaf: ret\n"

	LABEL(known_loop)
	"mov x9, x30\n"
	"0: cmp x0, x0\n"
	".rept 5\n"
	"b.ne 9f\n"
	".endr\n"
	".rept 2\n"
	"b.eq 1f; brk 0; 1:\n"
	".endr\n"
	"b 1f; brk 0\n"
	"1: adr x10, 2f\n"
	"br x10; brk 0\n"
	"2: bl .Lleaf\n"
	"adr x10, .Lleaf\n"
	"blr x10\n"
	"subs x0, x0, 1\n"
	"b.ne 0b\n"
	"9: ret x9\n"

	/* The coin is the top bit of a linear congruential generator. */
	".pushsection .data\n.balign 8\n.Lcoin: .quad 1, 6364136223846793005\n.popsection\n"
	LABEL(flip_coins)
	"adrp x9, .Lcoin\n"
	"add x9, x9, :lo12:.Lcoin\n"
	"ldp x1, x2, [x9]\n"
	"0: mul x1, x1, x2\n"
	"adds x1, x1, 1\n"
	"b.mi 1f; nop\n"
	"1: subs x0, x0, 1\n"
	"b.ne 0b\n"
	"str x1, [x9]\n"
	"ret\n"
	".popsection");
