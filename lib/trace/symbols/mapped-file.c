// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens the file of a MAP record, unless it has been replaced or written since. */
#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

#include "array-size.h"
#include "clocks.h"
#include "objects.h"

#define LARGEST_VDSO	(64 << 10)

static unsigned long filesystem_of(int fd)
{
	struct statfs info;

	return fstatfs(fd, &info) ? 0 : (uint32_t)info.f_type;
}

static bool is_the_mapped(int fd, const struct stat *info, const struct rawpmu_map *map)
{
	unsigned long filesystem;

	if (info->st_ino != map->inode)
		return false;
	if (info->st_dev == makedev(map->dev_major, map->dev_minor))
		return true;
	/* These give stat() another device than they give mappings. */
	filesystem = filesystem_of(fd);
	return filesystem == OVERLAYFS_SUPER_MAGIC || filesystem == BTRFS_SUPER_MAGIC;
}

static int open_by_name(const struct rawpmu_record *record, struct stat *info)
{
	char link[sizeof("/proc/4294967295/map_files/-") + 32], inside[PATH_MAX];
	/* The first needs privilege, and the first two a live process. */
	const char *const paths[] = { link, inside, rawpmu_map_name(record) };

	snprintf(link, sizeof(link), "/proc/%u/map_files/%llx-%llx", record->tid,
		 record->map.start, record->map.end);
	snprintf(inside, sizeof(inside), "/proc/%u/root%s", record->tid, rawpmu_map_name(record));
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		int fd = open_regular(paths[i], info);

		if (fd >= 0 && is_the_mapped(fd, info, &record->map))
			return fd;
		if (fd >= 0)
			close(fd);
	}
	return -1;
}

/* A server stamps files by its own clock. */
static bool has_our_clock(int fd)
{
	switch (filesystem_of(fd)) {
	case CEPH_SUPER_MAGIC:
	case CIFS_SUPER_MAGIC:
	case FUSE_SUPER_MAGIC:
	case NFS_SUPER_MAGIC:
	case SMB2_SUPER_MAGIC:
	case V9FS_MAGIC:
		return false;
	default:
		return true;
	}
}

static bool was_written_since(int fd, const struct stat *info, uint64_t time_ns)
{
	/* The age of a date in the future wraps around, and so is huge. */
	uint64_t age = clock_ns(CLOCK_REALTIME) - nanoseconds(&info->st_mtim);

	return age < now_ns() - time_ns && has_our_clock(fd);
}

int open_mapped_file(struct rawpmu *pmu, const struct rawpmu_record *record, struct stat *info)
{
	bool is_held = pmu && record->map.file_id;
	int fd = is_held ? rawpmu_open_mapped(pmu, record) : -1;

	if (fd < 0 && !(is_held && errno == ESTALE))
		fd = open_by_name(record, info);
	if (fd >= 0 && (fstat(fd, info) || was_written_since(fd, info, record->time_ns))) {
		close(fd);
		return -1;
	}
	return fd;
}

/* All 64-bit processes have the same one, so ours will do when theirs is gone. */
int open_vdso(const struct rawpmu_record *record, bool is_64bit)
{
	size_t size = record->map.end - record->map.start;
	struct iovec from = {
		(void *)(is_64bit ? getauxval(AT_SYSINFO_EHDR) : record->map.start), size
	};
	struct iovec to = { size <= LARGEST_VDSO ? malloc(size) : NULL, size };
	int fd = to.iov_base ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd >= 0 &&
	    (process_vm_readv(is_64bit ? getpid() : (pid_t)record->tid, &to, 1, &from, 1, 0) !=
	     (ssize_t)size || write(fd, to.iov_base, size) != (ssize_t)size)) {
		close(fd);
		fd = -1;
	}
	free(to.iov_base);
	return fd;
}
