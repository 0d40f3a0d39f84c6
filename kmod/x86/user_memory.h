/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the current task's memory with interrupts off. */
#ifndef RAWPMU_X86_USER_MEMORY_H
#define RAWPMU_X86_USER_MEMORY_H

#include <linux/sched.h>
#include <linux/uaccess.h>

#include "arch.h"

/* Returns how many bytes were resident. */
static inline unsigned int rawpmu_read_user(void *to, u64 address, unsigned int size)
{
	unsigned long dr7;

	if (!current->mm)
		return 0;
	dr7 = rawpmu_arch_suspend_watchpoints();
	size -= copy_from_user_nmi(to, (const void __user *)address, size);
	rawpmu_arch_resume_watchpoints(dr7);
	return size;
}

#endif
