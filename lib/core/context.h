/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The private part of a context. */
#ifndef RAWPMU_CONTEXT_H
#define RAWPMU_CONTEXT_H

#include "rawpmu.h"

struct ring {
	struct rawpmu_ring_header *header;	/* NULL without a ring */
	size_t mapped;
	const char *data;
	uint64_t mask;
	uint64_t next;		/* the first byte not yet handed out */
	pid_t owner;		/* the process that mapped it; fork() does not copy the mapping */
};

struct context {
	struct rawpmu public;
	struct ring ring;
};

static inline struct context *context_of(struct rawpmu *pmu)
{
	return (struct context *)pmu;
}

/* Makes an ioctl, and on failure sets the text of rawpmu_error(). */
int context_request(struct rawpmu *pmu, unsigned long request, void *arg);

int ring_map(struct ring *ring, int fd, size_t data_size);
void ring_unmap(struct ring *ring);

#endif
