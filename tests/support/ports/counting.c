// SPDX-License-Identifier: GPL-2.0
/* The part of counting.h that arm64 and Power have too. */
#include "counting.h"

/* No event grows faster there. */
struct rawpmu_counter_set instructions_and_fast(void)
{
	struct rawpmu_counter_set set = {};

	add_event(&set, INSTRUCTIONS, USER);
	return set;
}

void spin(uint64_t loops)
{
#ifdef __aarch64__
	__asm__ __volatile__("1: subs %0, %0, 1; b.ne 1b" : "+r"(loops) : : "cc");
#else
	__asm__ __volatile__("1: addic. %0, %0, -1; bne 1b" : "+r"(loops) : : "cr0", "xer");
#endif
}
