/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Holds bytes that have left the ring and are not yet read: first in memory, and then
 * in a temporary file. Bytes are known by their position in the ring's stream. One
 * thread writes and another reads, and neither takes a lock.
 */
#ifndef TRACE_SPOOL_H
#define TRACE_SPOOL_H

#include <stdint.h>
#include <sys/types.h>

/* A file that is used as a circular buffer, and made at first need. */
struct spool_part {
	int fd;
	uint64_t size;
};

struct spool {
	struct spool_part memory;
	struct spool_part file;
	uint64_t file_from;	/* the first position that is in the file, or UINT64_MAX */
	char *directory;	/* for the file */
};

/* -1 if memory ran out. */
int spool_init(struct spool *spool);
void spool_free(struct spool *spool);

/*
 * Stores bytes at @position. Those from @unread up to there are still needed. Returns
 * how many it took, or -1 if it is full, with the cause in rawpmu_error().
 */
ssize_t spool_write(struct spool *spool, uint64_t unread, uint64_t position, const void *bytes,
		    size_t size);

/* Takes out some of the @size bytes at @position. Returns how many, or -1. */
ssize_t spool_read(struct spool *spool, uint64_t position, void *bytes, size_t size);

#endif /* TRACE_SPOOL_H */
