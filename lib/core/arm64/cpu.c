// SPDX-License-Identifier: LGPL-2.1-or-later
/* librawpmu's arch.h on arm64. */
#include "../arch.h"
#include "platform.h"

/* Nothing tells user mode whether a hypervisor runs beneath it. */
bool arch_is_guest(void)
{
	return false;
}

bool arch_may_have_counters(void)
{
	return has_pmuv3_driver();
}

bool arch_may_have_recorder(void)
{
	return false;
}

__asm__(".text\n"
	".balign 4\n"
	".globl arch_only_return\n"
	".hidden arch_only_return\n"
	".type arch_only_return, %function\n"
	"arch_only_return:\n"
#ifdef __ARM_FEATURE_BTI_DEFAULT
	/* Then every function that is called through a pointer starts with this. */
	"	bti c\n"
#endif
	"	ret\n");
