// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "calls.h"

#define STRING(x)	#x
#define EXPANDED(x)	STRING(x)

#define HOP_BYTES	6
#define JUMP_BYTES	3	/* with the instruction that it skips */

static_assert(offsetof(struct call, arg) == 8 && offsetof(struct call, hops) == 16 &&
	      offsetof(struct call, before) == 20 && offsetof(struct call, after) == 32 &&
	      sizeof(struct call) == 48, "the offsets in the code below");

/*
 * The place of the hops in their page keeps the emulator from calling any of
 * them mispredicted, which on AMD would add entries from a wrong path.
 */
__asm__(".macro read_counted at;"
	"mov $0x1000, %ecx; rdpmc; mov %eax, \\at + 4(%r8);"
	"mov $0x1001, %ecx; rdpmc; mov %eax, \\at + 8(%r8);"
	"mov $0x1002, %ecx; rdpmc; mov %eax, \\at(%r8);"
	".endm;"

	".macro read_timed at;"
	"lfence; rdtsc; lfence; mov %eax, \\at(%r8);"
	".endm;"

	".macro calls kind;"
	".pushsection .text; .balign 4096; .globl make_\\kind\\()_calls;"
	"make_\\kind\\()_calls: mov %rdi, %r8; mov %rsi, %r9; xor %esi, %esi;"
	"1: mov 8(%r8), %rdi; mov 16(%r8), %r10d; mov (%r8), %rax; syscall;"
	"read_\\kind 20;"
	".org make_\\kind\\()_calls + 127, 0x90;"
	"2: .rept " EXPANDED(MAX_HOPS) "; dec %r10d; jns .+3; nop; .endr;"
	"mov (%r8), %rax; syscall;"
	"read_\\kind 32;"
	"add $48, %r8; dec %r9;"
	"3: jnz 1b; ret;"
	".section .data.rel.ro, \"aw\"; .balign 8; .globl \\kind\\()_calls_code;"
	"\\kind\\()_calls_code: .quad 2b, 3b, 1b;"
	".popsection;"
	".endm;"

	"calls counted; calls timed");

struct rawpmu_branch hop_of(const struct call_code *code, unsigned int index)
{
	uint64_t end = code->first_hop + (index + 1) * HOP_BYTES;

	return (struct rawpmu_branch){ end - JUMP_BYTES, end };
}
