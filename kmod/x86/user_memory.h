/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the current task's memory with interrupts off. */
#ifndef RAWPMU_X86_USER_MEMORY_H
#define RAWPMU_X86_USER_MEMORY_H

#include <linux/sched.h>
#include <linux/uaccess.h>
#include <asm/debugreg.h>

/*
 * Returns how many bytes were resident. Watchpoints are off meanwhile: a hit
 * would stop the recorder and mislead a debugger.
 */
static inline unsigned int rawpmu_read_user(void *to, u64 address, unsigned int size)
{
	unsigned long dr7;

	if (!current->mm)
		return 0;
	dr7 = hw_breakpoint_active() ? local_db_save() : 0;
	size -= copy_from_user_nmi(to, (const void __user *)address, size);
	local_db_restore(dr7);
	return size;
}

#endif
