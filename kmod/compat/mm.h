/* SPDX-License-Identifier: GPL-2.0 */
/* Accessors for mappings and files, for kernels that lack them. */
#ifndef RAWPMU_COMPAT_MM_H
#define RAWPMU_COMPAT_MM_H

#include <linux/fs.h>
#include <linux/mm.h>

#ifndef HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags |= flags;
}
#endif

#ifndef HAVE_INODE_GET_MTIME
static inline struct timespec64 inode_get_mtime(const struct inode *inode)
{
	return inode->i_mtime;
}
#endif

#ifndef HAVE_FILE_USER_PATH
static inline const struct path *file_user_path(const struct file *file)
{
	return &file->f_path;
}
#endif

#endif
