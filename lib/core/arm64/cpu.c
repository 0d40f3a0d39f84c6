// SPDX-License-Identifier: LGPL-2.1-or-later
/* librawpmu's arch.h on arm64. */
#include <glob.h>
#include <stddef.h>

#include "../arch.h"

/* Nothing tells user mode whether a hypervisor runs beneath it. */
bool arch_is_guest(void)
{
	return false;
}

/* The kernel hides the PMU's version from user mode. Its driver's folder has these in 6.1 too. */
bool arch_may_have_counters(void)
{
	glob_t found;
	bool has_driver = !glob("/sys/bus/event_source/devices/*/caps/bus_width", 0, NULL, &found);

	globfree(&found);
	return has_driver;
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
