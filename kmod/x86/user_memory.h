/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the current task's memory with interrupts off. */
#ifndef RAWPMU_X86_USER_MEMORY_H
#define RAWPMU_X86_USER_MEMORY_H

#include <linux/sched.h>
#include <linux/uaccess.h>
#include <asm/debugreg.h>

/*
 * Watchpoints must be off during a read: a hit would stop the recorder and mislead
 * a debugger. Pass the result to local_db_restore().
 */
static __always_inline unsigned long rawpmu_suspend_watchpoints(void)
{
	return hw_breakpoint_active() ? local_db_save() : 0;
}

/* Returns how many bytes were resident. */
static inline unsigned int rawpmu_read_user(void *to, u64 address, unsigned int size)
{
	unsigned long dr7;

	if (!current->mm)
		return 0;
	dr7 = rawpmu_suspend_watchpoints();
	size -= copy_from_user_nmi(to, (const void __user *)address, size);
	local_db_restore(dr7);
	return size;
}

#endif
