// SPDX-License-Identifier: LGPL-2.1-or-later
/* librawpmu's arch.h on Power. */
#include "../arch.h"
#include "platform.h"

bool arch_is_guest(void)
{
	return is_partition();
}

bool arch_may_have_counters(void)
{
	return has_power_isa_3_1();
}

bool arch_may_have_recorder(void)
{
	return arch_may_have_counters();
}

__asm__(".text\n"
	".balign 4\n"
	".globl arch_only_return\n"
	".hidden arch_only_return\n"
	".type arch_only_return, @function\n"
	"arch_only_return:\n"
	"	blr\n");
