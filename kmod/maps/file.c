// SPDX-License-Identifier: GPL-2.0
/*
 * What a mapping holds, and opening that for the reader. By then its name may
 * mean nothing, so the record keeps hold of the file itself.
 */
#include <linux/cred.h>
#include <linux/dcache.h>
#include <linux/file.h>
#include <linux/kdev_t.h>
#include <linux/slab.h>

#include "compat/mm.h"
#include "file.h"
#include "trace/trace.h"

static struct rawpmu_parcel *wrap(const struct rawpmu_map *map, const char *name)
{
	size_t length = strnlen(name, RAWPMU_MAP_NAME_SIZE - 1);
	size_t size = sizeof(struct rawpmu_record) + ALIGN(length + 1, 8);
	struct rawpmu_parcel *parcel = kzalloc(sizeof(*parcel) + size, GFP_KERNEL_ACCOUNT);
	struct rawpmu_record *record;

	if (!parcel)
		return NULL;
	record = (void *)parcel->slot.record;
	record->size = size;
	record->type = RAWPMU_RECORD_MAP;
	record->map = *map;
	memcpy(parcel->slot.record + sizeof(*record), name, length);
	return parcel;
}

struct rawpmu_parcel *rawpmu_describe_hole(struct rawpmu_range range, u32 flags)
{
	struct rawpmu_map map = { range.start, range.end, .flags = RAWPMU_MAP_GONE | flags };

	return wrap(&map, "");
}

static struct rawpmu_parcel *describe_file(struct rawpmu_map *map, const struct path *path)
{
	char *buffer = kmalloc(RAWPMU_MAP_NAME_SIZE, GFP_KERNEL);
	const struct inode *inode = d_inode(path->dentry);
	struct rawpmu_parcel *parcel;
	const char *name;

	if (!buffer)
		return NULL;
	name = d_path(path, buffer, RAWPMU_MAP_NAME_SIZE);
	if (IS_ERR(name)) {
		snprintf(buffer, RAWPMU_MAP_NAME_SIZE, "%pd", path->dentry);
		name = buffer;
	}

	map->inode = inode->i_ino;
	map->dev_major = MAJOR(inode->i_sb->s_dev);
	map->dev_minor = MINOR(inode->i_sb->s_dev);
	map->flags |= RAWPMU_MAP_FILE | (inode->i_nlink ? 0 : RAWPMU_MAP_UNLINKED);
	parcel = wrap(map, name);
	kfree(buffer);

	/* The path, not the open file, which would keep the program's locks alive. */
	if (parcel && S_ISREG(inode->i_mode)) {
		parcel->path = *path;
		path_get(path);
		parcel->file_size = i_size_read(inode);
		parcel->file_date = inode_get_mtime(inode);
	}
	return parcel;
}

struct rawpmu_parcel *rawpmu_describe_mapping(struct vm_area_struct *vma)
{
	struct rawpmu_map map = {
		.start = vma->vm_start,
		.end = vma->vm_end,
		.flags = (vma->vm_flags & VM_WRITE ? RAWPMU_MAP_WRITABLE : 0) |
			 (vma->vm_flags & VM_MAYSHARE ? RAWPMU_MAP_SHARED : 0),
	};

	/* A private mapping of /dev/zero has a file, but is anonymous. */
	if (vma_is_anonymous(vma))
		return wrap(&map, "");
	if (!vma->vm_file)
		return wrap(&map, (vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL) ?: "");

	/*
	 * A breakpoint copies a page too, but only a mapping that was writable has one of
	 * the first two flags. Huge pages may have neither.
	 */
	if (vma->anon_vma && vma->vm_flags & (VM_ACCOUNT | VM_NORESERVE | VM_HUGETLB))
		map.flags |= RAWPMU_MAP_MODIFIED;
	map.offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
	return describe_file(&map, file_user_path(vma->vm_file));
}

static int open_path(const struct path *path)
{
	struct file *file;
	int fd = path_permission(path, MAY_READ) ?: get_unused_fd_flags(O_CLOEXEC);

	if (fd < 0)
		return fd;
	/* O_NONBLOCK, or the program could stall its reader with a lease. */
	file = dentry_open(path, O_RDONLY | O_LARGEFILE | O_NONBLOCK, current_cred());
	if (IS_ERR(file)) {
		put_unused_fd(fd);
		return PTR_ERR(file);
	}
	fd_install(fd, file);
	return fd;
}

/* Any other date counts: a copy can bring an older one with it. */
static bool was_rewritten(const struct rawpmu_parcel *parcel)
{
	const struct inode *inode = d_inode(parcel->path.dentry);
	struct timespec64 date = inode_get_mtime(inode);

	return i_size_read(inode) != parcel->file_size ||
	       !timespec64_equal(&date, &parcel->file_date);
}

int rawpmu_mapped_file_open(struct rawpmu_call *call, struct rawpmu_open_mapped *request)
{
	struct rawpmu_trace *trace = rawpmu_trace_with_ring(call->ctx);
	struct rawpmu_parcel *parcel;
	int ret;

	if (!trace || request->reserved)
		return -EINVAL;

	parcel = rawpmu_queue_take_parcel(&trace->queue, request->file_id);
	if (!parcel || !parcel->path.dentry)
		ret = rawpmu_refuse(call, -ENOENT,
				    "the record has no regular file, or that was already opened or passed");
	else if (was_rewritten(parcel))
		ret = rawpmu_refuse(call, -ESTALE, "the file has changed since it was mapped");
	else
		ret = open_path(&parcel->path);

	/* A second try may work, with a free descriptor for example. */
	if (parcel && ret < 0)
		rawpmu_queue_return_parcel(&trace->queue, parcel);
	else
		rawpmu_parcel_free(parcel);
	return ret;
}
