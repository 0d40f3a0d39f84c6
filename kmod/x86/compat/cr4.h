/* SPDX-License-Identifier: GPL-2.0 */
/* Changing CR4, which later kernels let only KVM do through their cached copy. */
#ifndef RAWPMU_X86_COMPAT_CR4_H
#define RAWPMU_X86_COMPAT_CR4_H

#include <asm/tlbflush.h>

/* Both need interrupts off. */
#ifdef HAVE_CR4_SHADOW
static inline unsigned long rawpmu_cr4_read(void)
{
	return cr4_read_shadow();
}

static inline void rawpmu_cr4_update(unsigned long set, unsigned long clear)
{
	cr4_update_irqsoff(set, clear);
}
#else
/* The kernel's copy is out of reach, so its next write undoes ours. */
static inline unsigned long rawpmu_cr4_read(void)
{
	return native_read_cr4();
}

static inline void rawpmu_cr4_update(unsigned long set, unsigned long clear)
{
	asm volatile("mov %0, %%cr4" : : "r" ((native_read_cr4() & ~clear) | set) : "memory");
}
#endif

#endif
