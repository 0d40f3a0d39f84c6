/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_X86_DEBUG_TRAP_H
#define RAWPMU_X86_DEBUG_TRAP_H

#include <asm/debugreg.h>

int rawpmu_debug_trap_hook(void);
void rawpmu_debug_trap_unhook(void);

/* A hardware breakpoint or watchpoint is armed on this CPU. */
static inline bool rawpmu_debug_trap_possible(void)
{
	return hw_breakpoint_active();
}

#endif
