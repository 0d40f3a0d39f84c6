/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_X86_MM_ID_H
#define RAWPMU_X86_MM_ID_H

#include <linux/mm_types.h>

/* Unlike its pointer, no later address space gets the same. */
static inline u64 rawpmu_mm_id(const struct mm_struct *mm)
{
	return mm->context.ctx_id;
}

#endif
