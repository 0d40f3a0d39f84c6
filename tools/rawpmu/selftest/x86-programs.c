// SPDX-License-Identifier: GPL-2.0
/*
 * The x86 assembly of the programs with known answers.
 *
 * No branch goes to the next instruction, since a call of that kind is special.
 * A recorded conditional follows its compare, which AMD fuses with it.
 */
#include "selftest/assembly.h"

/* Makes the syscall of the struct leg_end at R8 without a branch, and moves on to the next. */
#define END_LEG	\
	"mov (%r8), %rax\n" \
	"mov 8(%r8), %rdi\n" \
	"mov 16(%r8), %rsi\n" \
	"mov 24(%r8), %rdx\n" \
	"syscall\n" \
	"mov %rax, 32(%r8)\n" \
	"add $40, %r8\n"

__asm__(".pushsection .text\n"
	LABEL(programs_start)
	".Lleaf: ret\n"

	LABEL(known_loop)
	"0: xor %eax, %eax\n"
	".rept 5\n"
	"jnz 9f\n"
	".endr\n"
	".rept 2\n"
	"jz 1f; int3; 1:\n"
	".endr\n"
	"jmp 1f; int3\n"
	"1: lea 2f(%rip), %rax\n"
	"jmp *%rax; int3\n"
	"2: call .Lleaf\n"
	"lea .Lleaf(%rip), %rax\n"
	"call *%rax\n"
	"dec %rdi\n"
	"jnz 0b\n"
	"9: ret\n"

	/* The coin is the top bit of a linear congruential generator. */
	".pushsection .data\n.balign 8\n.Lcoin: .quad 1\n.popsection\n"
	LABEL(flip_coins)
	"mov .Lcoin(%rip), %rax\n"
	"movabs $6364136223846793005, %rdx\n"
	"0: imul %rdx, %rax\n"
	"inc %rax\n"
	"js 1f; nop\n"
	"1: dec %rdi\n"
	"jnz 0b\n"
	"mov %rax, .Lcoin(%rip)\n"
	"ret\n"

	LABEL(chase)
	"xor %eax, %eax\n"
	"0: mov (%rdi, %rax), %eax\n"
	"dec %rsi\n"
	"jnz 0b\n"
	"ret\n"

	IN_TABLES(LABEL(path_branches))
	LABEL(walk_path)
	"mov %rdi, %r8\n"
	".rept " NUMBER(NR_LEGS) "\n"
	"xor %eax, %eax\n"
	"jnz .Lleaf\n"
	"cmp $0, %eax\n"
	"10: jz 11f; int3\n"
	"11: jmp 12f; int3\n"
	"12: lea 14f(%rip), %rax\n"
	"13: jmp *%rax; int3\n"
	"14: call .Lleaf\n"
	"15: lea .Lleaf(%rip), %rax\n"
	"16: call *%rax\n"
	"17:\n"
	END_LEG
	LEG_TABLE
	".endr\n"
	"ret\n"

	IN_TABLES(LABEL(open_calls))
	LABEL(nest_calls)
	"mov %rdi, %r8\n"
	".rept " NUMBER(NR_LEGS) "\n"
	"10: call 11f\n"
	"ret\n"
	"11: call .Lleaf\n"
	END_LEG
	IN_TABLES(".quad 10b, 11b")
	".endr\n"
	"ret\n"

	LABEL(programs_end)
	".popsection");
