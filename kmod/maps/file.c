// SPDX-License-Identifier: GPL-2.0
/*
 * Describing what a mapping holds, and opening that file for the reader. By then
 * its name may mean something else, so the record has a reference to the file.
 */
#include <linux/cred.h>
#include <linux/dcache.h>
#include <linux/file.h>
#include <linux/kdev_t.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/slab.h>

#include "compat/mm.h"
#include "file.h"

static struct rawpmu_map_record *new_record(const struct rawpmu_map *fields, const char *name)
{
	size_t length = strnlen(name, RAWPMU_MAP_NAME_SIZE - 1);
	size_t size = sizeof(struct rawpmu_record) + ALIGN(length + 1, 8);
	struct rawpmu_map_record *map = kzalloc(sizeof(*map) + size, GFP_KERNEL_ACCOUNT);
	struct rawpmu_record *record;

	if (!map)
		return NULL;
	record = (void *)map->slot.record;
	record->size = size;
	record->type = RAWPMU_RECORD_MAP;
	record->map = *fields;
	memcpy(map->slot.record + sizeof(*record), name, length);
	return map;
}

struct rawpmu_map_record *rawpmu_describe_hole(struct rawpmu_range range, u32 flags)
{
	struct rawpmu_map fields = { range.start, range.end, .flags = RAWPMU_MAP_GONE | flags };

	return new_record(&fields, "");
}

const struct path *rawpmu_file_needing_mount(const struct rawpmu_queue *queue,
					     struct vm_area_struct *vma)
{
	const struct path *path;

	if (vma_is_anonymous(vma) || !vma->vm_file)
		return NULL;
	path = file_user_path(vma->vm_file);
	/* The reader's root is busy anyway, and nobody unmounts the kernel's own mounts. */
	if (!d_is_reg(path->dentry) || path->mnt == queue->reader_root ||
	    READ_ONCE(path->mnt->mnt_flags) & MNT_INTERNAL)
		return NULL;
	return path;
}

static struct rawpmu_map_record *new_file_record(struct rawpmu_map *fields, const struct path *path)
{
	char *buffer = kmalloc(RAWPMU_MAP_NAME_SIZE, GFP_KERNEL);
	const struct inode *inode = d_inode(path->dentry);
	struct rawpmu_map_record *map;
	const char *name;

	if (!buffer)
		return NULL;
	name = d_path(path, buffer, RAWPMU_MAP_NAME_SIZE);
	if (IS_ERR(name)) {
		snprintf(buffer, RAWPMU_MAP_NAME_SIZE, "%pd", path->dentry);
		name = buffer;
	}

	fields->inode = inode->i_ino;
	fields->dev_major = MAJOR(inode->i_sb->s_dev);
	fields->dev_minor = MINOR(inode->i_sb->s_dev);
	fields->flags |= RAWPMU_MAP_FILE | (inode->i_nlink ? 0 : RAWPMU_MAP_UNLINKED);
	map = new_record(fields, name);
	kfree(buffer);
	return map;
}

static struct rawpmu_map_record *describe_file(struct rawpmu_map *fields, const struct path *path,
					       struct rawpmu_mount *mount)
{
	struct rawpmu_map_record *map = new_file_record(fields, path);
	const struct inode *inode = d_inode(path->dentry);

	if (!map || !S_ISREG(inode->i_mode)) {
		rawpmu_mount_put(mount);
		return map;
	}
	/* The path, not the open file, which would keep the program's locks alive. */
	map->path = (struct path){ .mnt = mount ? mount->mnt : path->mnt, .dentry = path->dentry };
	path_get(&map->path);
	map->mount = mount;
	map->file_size = i_size_read(inode);
	map->file_date = inode_get_mtime(inode);
	return map;
}

struct rawpmu_map_record *rawpmu_describe_mapping(struct vm_area_struct *vma,
						  struct rawpmu_mount *mount)
{
	struct rawpmu_map fields = {
		.start = vma->vm_start,
		.end = vma->vm_end,
		.flags = (vma->vm_flags & VM_WRITE ? RAWPMU_MAP_WRITABLE : 0) |
			 (vma->vm_flags & VM_MAYSHARE ? RAWPMU_MAP_SHARED : 0),
	};

	/* A private mapping of /dev/zero has a file, but is anonymous. */
	if (vma_is_anonymous(vma))
		return new_record(&fields, "");
	if (!vma->vm_file)
		return new_record(&fields,
				  (vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL) ?: "");

	/*
	 * An anon_vma shows that a page was copied, but a breakpoint does that too. Only a
	 * mapping that was ever writable has one of the first two flags, unless it is huge.
	 */
	if (vma->anon_vma && vma->vm_flags & (VM_ACCOUNT | VM_NORESERVE | VM_HUGETLB))
		fields.flags |= RAWPMU_MAP_MODIFIED;
	/* The data can be in another filesystem than the path, as with overlayfs or FUSE passthrough. */
	if (file_inode(vma->vm_file)->i_sb->s_magic == FUSE_SUPER_MAGIC ||
	    file_user_path(vma->vm_file)->dentry->d_sb->s_magic == FUSE_SUPER_MAGIC)
		fields.flags |= RAWPMU_MAP_FUSE;
	fields.offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
	return describe_file(&fields, file_user_path(vma->vm_file), mount);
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
static bool was_rewritten(const struct rawpmu_map_record *map)
{
	const struct inode *inode = d_inode(map->path.dentry);
	struct timespec64 date = inode_get_mtime(inode);

	return i_size_read(inode) != map->file_size ||
	       !timespec64_equal(&date, &map->file_date);
}

int rawpmu_mapped_file_open(struct rawpmu_request *req, struct rawpmu_queue *queue, u64 file_id)
{
	struct rawpmu_map_record *map = rawpmu_queue_take_map(queue, file_id);
	int ret;

	if (!map || !map->path.dentry)
		ret = rawpmu_refuse(req, -ENOENT,
				    "the record has no regular file, or that was already opened or passed");
	else if (was_rewritten(map))
		ret = rawpmu_refuse(req, -ESTALE, "the file has changed since it was mapped");
	else
		ret = open_path(&map->path);

	/* A second try may work, with a free descriptor for example. */
	if (map && ret < 0)
		rawpmu_queue_return_map(queue, map);
	else
		rawpmu_map_record_free(map);
	return ret;
}
