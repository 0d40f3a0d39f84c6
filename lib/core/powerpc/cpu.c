// SPDX-License-Identifier: LGPL-2.1-or-later
/* librawpmu's arch.h on Power. */
#include <sys/auxv.h>
#include <unistd.h>

#include "../arch.h"

/* Only firmware that runs beneath a hypervisor has these services. */
bool arch_is_guest(void)
{
	return !access("/proc/device-tree/rtas", F_OK);
}

bool arch_may_have_counters(void)
{
	return getauxval(AT_HWCAP2) & PPC_FEATURE2_ARCH_3_1;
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
