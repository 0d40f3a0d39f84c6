// SPDX-License-Identifier: GPL-2.0
/*
 * The Power assembly of the programs with known answers. A function that calls keeps its
 * own return address in r30, and r30 and r31 below the stack pointer.
 */
#include "selftest/assembly.h"

#define LOAD(reg, label) "addis " #reg ", 2, " label "@toc@ha\naddi " #reg ", " #reg ", " label "@toc@l\n"

#define ENTER	"std 30, -16(1)\nstd 31, -8(1)\nmflr 30\n"
#define LEAVE	"mtlr 30\nld 30, -16(1)\nld 31, -8(1)\nblr\n"

/* Makes the syscall of the struct leg_end at r31 without a branch, and moves on to the next. */
#define END_LEG	\
	"ld 0, 0(31)\n" \
	"ld 3, 8(31)\n" \
	"ld 4, 16(31)\n" \
	"ld 5, 24(31)\n" \
	"sc\n" \
	"neg 9, 3\n" \
	"isel 3, 9, 3, 3\n" \
	"std 3, 32(31)\n" \
	"addi 31, 31, 40\n"

__asm__(".pushsection .text\n.balign 4\n"
	LABEL(programs_start)
	".Lleaf: blr\n"

	LABEL(known_loop)
	ENTER
	LOAD(10, "2f")
	LOAD(11, ".Lleaf")
	"0: cmpw 9, 9\n"
	".rept 5\n"
	"bne 9f\n"
	".endr\n"
	".rept 2\n"
	"beq 1f; trap; 1:\n"
	".endr\n"
	"b 1f; trap\n"
	"1: mtctr 10\n"
	"bctr; trap\n"
	"2: bl .Lleaf\n"
	"mtctr 11\n"
	"bctrl\n"
	"addic. 3, 3, -1\n"
	"bne 0b\n"
	"9:\n"
	LEAVE

	/* The coin is the top bit of a linear congruential generator. */
	".pushsection .data\n.balign 8\n.Lcoin: .quad 1, 6364136223846793005\n.popsection\n"
	LABEL(flip_coins)
	LOAD(9, ".Lcoin")
	"ld 4, 0(9)\n"
	"ld 5, 8(9)\n"
	"0: mulld 4, 4, 5\n"
	"addic. 4, 4, 1\n"
	"blt 1f; nop\n"
	"1: addic. 3, 3, -1\n"
	"bne 0b\n"
	"std 4, 0(9)\n"
	"blr\n"

	IN_TABLES(LABEL(path_branches))
	LABEL(walk_path)
	ENTER
	"mr 31, 3\n"
	".rept " NUMBER(NR_LEGS) "\n"
	"cmpw 9, 9\n"
	"bne .Lleaf\n"
	"10: beq 11f; trap\n"
	"11: b 12f; trap\n"
	"12:\n"
	LOAD(9, "14f")
	"mtctr 9\n"
	"13: bctr; trap\n"
	"14: bl .Lleaf\n"
	"15:\n"
	LOAD(9, ".Lleaf")
	"mtctr 9\n"
	"16: bctrl\n"
	"17:\n"
	END_LEG
	LEG_TABLE
	".endr\n"
	LEAVE

	LABEL(programs_end)
	".popsection");
