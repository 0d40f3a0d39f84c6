/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For hash tables in fresh memory, whose pages would each fault at a read and again at a write. */
#ifndef PREFAULT_H
#define PREFAULT_H

#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE	23
#endif

/* It changes no content. Before Linux 5.14 it does nothing. */
static inline void prefault(void *memory, size_t size)
{
	size_t within = (uintptr_t)memory % getpagesize();
	int error = errno;

	madvise((char *)memory - within, within + size, MADV_POPULATE_WRITE);
	errno = error;
}

#endif /* PREFAULT_H */
