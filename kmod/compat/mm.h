/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_COMPAT_MM_H
#define RAWPMU_COMPAT_MM_H

#include <linux/mm.h>

#ifndef HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}
#endif

#endif
