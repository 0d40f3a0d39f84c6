// SPDX-License-Identifier: GPL-2.0
/*
 * CMPXCHG8B and CMPXCHG16B change no flag but ZF. Without cmpxchg-flags.patch,
 * QEMU takes the other flags from an operand of the instruction before.
 */
#include <asm/processor-flags.h>

#include "guest.h"

#define STATUS_FLAGS	(X86_EFLAGS_CF | X86_EFLAGS_PF | X86_EFLAGS_AF | X86_EFLAGS_ZF | \
			 X86_EFLAGS_SF | X86_EFLAGS_OF)

/*
 * POPF makes QEMU hold the flags as plain bits. The sum, 0x8d5, has odd parity
 * and no carry, so it clears every status flag. The exchange succeeds and sets ZF.
 */
#define FLAGS_AFTER(exchange) ({							\
	static __int128 cell;								\
	unsigned long flags = 0, addend = STATUS_FLAGS;					\
											\
	asm volatile("sub $128, %%rsp; pushf; popf; add %2, %0\n"			\
		     "lock " exchange " %1; pushf; pop %0; add $128, %%rsp"		\
		     : "+&r" (flags), "+m" (cell)					\
		     : "r" (addend), "a" (0L), "b" (0L), "c" (0L), "d" (0L) : "cc");	\
	flags & STATUS_FLAGS;								\
})

static void only_zf_changes(void)
{
	assert_int_equal(FLAGS_AFTER("cmpxchg8b"), X86_EFLAGS_ZF);
	assert_int_equal(FLAGS_AFTER("cmpxchg16b"), X86_EFLAGS_ZF);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = { isolated_test(only_zf_changes) };

	return run_cases(cases, argc, argv);
}
