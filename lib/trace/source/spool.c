// SPDX-License-Identifier: LGPL-2.1-or-later
/* The memory and the temporary file of a spool. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "core/failure.h"
#include "spool.h"

#define MIB		(1ULL << 20)
#define MEMORY_SIZE	(16 * MIB)
#define LARGEST_FILE	(1024 * MIB)
/* Space is given back in pieces of this size, once they are read. */
#define PIECE_SIZE	MIB

int spool_init(struct spool *spool)
{
	const char *directory = secure_getenv("TMPDIR");

	*spool = (struct spool){
		.memory = { -1, MEMORY_SIZE },
		.file = { -1 },
		.file_from = UINT64_MAX,
		.directory = strdup(directory && *directory ? directory : P_tmpdir),
	};
	return spool->directory ? 0 : rawpmu_fail(ENOMEM, "%m");
}

void spool_free(struct spool *spool)
{
	if (spool->memory.fd >= 0)
		close(spool->memory.fd);
	if (spool->file.fd >= 0)
		close(spool->file.fd);
	free(spool->directory);
}

/* Only its owner can read it, and it has no name. It leaves half of the free space to others. */
static int create_file(struct spool *spool)
{
	char path[PATH_MAX];
	struct statvfs space;
	uint64_t size;
	int fd;

	if (statvfs(spool->directory, &space))
		return -1;
	/* A filesystem that reports no blocks at all has no limit. */
	size = space.f_blocks ? MIN(LARGEST_FILE, space.f_bavail * space.f_frsize / 2) : LARGEST_FILE;
	if (size < 2 * PIECE_SIZE) {
		errno = ENOSPC;
		return -1;
	}
	snprintf(path, sizeof(path), "%s/rawpmu-XXXXXX", spool->directory);
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return -1;
	unlink(path);
	spool->file = (struct spool_part){ fd, size - size % PIECE_SIZE };
	return 0;
}

/* Returns 0 if there is no room. It stays out of the piece that the reader is in. */
static ssize_t write_part(const struct spool_part *part, uint64_t unread, uint64_t position,
			  const void *bytes, size_t size)
{
	uint64_t room = unread - unread % PIECE_SIZE + part->size - position;
	uint64_t offset = position % part->size;

	size = MIN(size, MIN(room, part->size - offset));
	return size ? pwrite(part->fd, bytes, size, (off_t)offset) : 0;
}

ssize_t spool_write(struct spool *spool, uint64_t unread, uint64_t position, const void *bytes,
		    size_t size)
{
	ssize_t written;

	/* Memory comes first again once the file holds nothing unread. */
	if (unread == position || spool->file_from == position)
		__atomic_store_n(&spool->file_from, UINT64_MAX, __ATOMIC_RELAXED);
	if (spool->file_from == UINT64_MAX) {
		if (spool->memory.fd < 0)
			spool->memory.fd = memfd_create("rawpmu-spool", MFD_CLOEXEC);
		written = write_part(&spool->memory, unread, position, bytes, size);
		if (written > 0)
			return written;
		if (spool->file.fd < 0 && create_file(spool))
			return rawpmu_fail(errno, "cannot make a temporary file in %s: %m",
					   spool->directory);
		__atomic_store_n(&spool->file_from, position, __ATOMIC_RELAXED);
	}

	written = write_part(&spool->file, MAX(unread, spool->file_from), position, bytes, size);
	if (written < 0)
		return rawpmu_fail(errno, "cannot write to a temporary file in %s: %m",
				   spool->directory);
	return written ?: rawpmu_fail(ENOSPC, "its file in %s has reached its limit of %llu MiB",
				      spool->directory, spool->file.size / MIB);
}

ssize_t spool_read(struct spool *spool, uint64_t position, void *bytes, size_t size)
{
	uint64_t file_from = __atomic_load_n(&spool->file_from, __ATOMIC_RELAXED);
	const struct spool_part *part = position < file_from ? &spool->memory : &spool->file;
	off_t offset = (off_t)(position % part->size);
	ssize_t got;

	size = MIN(size, PIECE_SIZE - position % PIECE_SIZE);
	if (position < file_from)
		size = MIN(size, file_from - position);
	got = pread(part->fd, bytes, size, offset);
	if (got <= 0)
		return rawpmu_fail(got ? errno : EIO, "cannot read records back from the spool: %s",
				   strerror(got ? errno : EIO));

	/* A filesystem that cannot do this keeps the space until the source stops. */
	if ((offset + got) % PIECE_SIZE == 0)
		fallocate(part->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			  offset + got - (off_t)PIECE_SIZE, PIECE_SIZE);
	return got;
}
