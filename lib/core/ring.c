// SPDX-License-Identifier: LGPL-2.1-or-later
/* The reader's side of the ring. */
#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "context.h"
#include "failure.h"
#include "ring.h"

int ring_map(struct ring *ring, int fd, size_t data_size)
{
	size_t size = getpagesize() + 2 * data_size;
	void *base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (base == MAP_FAILED)
		return rawpmu_fail(errno, "cannot map the ring: %m");
	ring->header = base;
	ring->mapped = size;
	ring->data = (const char *)base + ring->header->data_offset;
	ring->mask = ring->header->data_size - 1;
	ring->owner = getpid();
	return 0;
}

void ring_unmap(struct ring *ring)
{
	if (ring->header && ring->owner == getpid())
		munmap(ring->header, ring->mapped);
}

struct rawpmu_ring_header *rawpmu_ring_header(struct rawpmu *pmu)
{
	return context_of(pmu)->ring.header;
}

int rawpmu_ring_wait(struct rawpmu *pmu, int timeout_ms)
{
	struct pollfd wait = { .fd = pmu->fd, .events = POLLIN };
	int ready = poll(&wait, 1, timeout_ms);

	if (ready < 0)
		return rawpmu_fail(errno, "waiting for records: %m");
	if (!ready)
		return rawpmu_fail(EAGAIN, "no record yet");
	if (wait.revents & (POLLERR | POLLNVAL))
		return rawpmu_fail(EIO, "the ring's header was overwritten, or its file closed");
	return !(wait.revents & POLLHUP);
}

int rawpmu_read(struct rawpmu *pmu, const struct rawpmu_record **record, int timeout_ms)
{
	struct ring *ring = &context_of(pmu)->ring;

	if (!ring->header)
		return rawpmu_fail(EINVAL, "the context has no ring: call rawpmu_trace() first");

	/* Release: we are done with the previous record before it is overwritten. */
	__atomic_store_n(&ring->header->tail, ring->next, __ATOMIC_RELEASE);

	/* Acquire: the record is whole before we read it. */
	while (__atomic_load_n(&ring->header->head, __ATOMIC_ACQUIRE) == ring->next) {
		int more = rawpmu_ring_wait(pmu, timeout_ms);

		if (more <= 0)
			return more;
	}

	*record = (const struct rawpmu_record *)(ring->data + (ring->next & ring->mask));
	ring->next += (*record)->size;
	return 1;
}
