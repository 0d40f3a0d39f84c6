/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef RAWPMU_CONTEXT_H
#define RAWPMU_CONTEXT_H

#include "rawpmu.h"

struct ring {
	struct rawpmu_ring_header *header;	/* NULL without a ring */
	size_t mapped;
	const char *data;
	uint64_t mask;
	uint64_t next;		/* the first byte not yet handed out */
	pid_t owner;		/* a forked child has no mapping */
};

struct context {
	struct rawpmu public;
	struct ring ring;
};

static inline struct context *context_of(struct rawpmu *pmu)
{
	return (struct context *)pmu;
}

/* An ioctl whose failure is put into words. */
int context_request(struct rawpmu *pmu, unsigned long request, void *arg);

int ring_map(struct ring *ring, int fd, size_t data_size);
void ring_unmap(struct ring *ring);

#endif
