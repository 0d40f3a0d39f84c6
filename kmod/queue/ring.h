/* SPDX-License-Identifier: GPL-2.0 */
/* The ring: memory that the reader maps, and takes records from. */
#ifndef RAWPMU_QUEUE_RING_H
#define RAWPMU_QUEUE_RING_H

#include <linux/mm_types.h>

#include "core/request.h"

/**
 * struct rawpmu_ring - memory shared with a reader, who can write anything to it
 * @header: of which only the tail and keep_file_id are ever read
 * @data: mapped twice in a row
 * @head: our own copy of the header's
 * @size: of @data, a power of two
 * @pages: as they are mapped: the header, then the data twice
 * @payer: the user whose locked memory it counts as, or NULL
 */
struct rawpmu_ring {
	struct rawpmu_ring_header *header;
	void *data;
	u64 head;
	u32 size;
	struct page **pages;
	struct user_struct *payer;
};

int rawpmu_ring_alloc(struct rawpmu_request *req, struct rawpmu_ring *ring, u32 size);
void rawpmu_ring_free(struct rawpmu_ring *ring);
int rawpmu_ring_mmap(struct rawpmu_ring *ring, struct vm_area_struct *vma);

/* Unread bytes. More than the size means that the reader wrote nonsense. */
static inline u64 rawpmu_ring_used(const struct rawpmu_ring *ring)
{
	/* Acquire: the reader is done with that space before we reuse it. */
	return ring->head - smp_load_acquire(&ring->header->tail);
}

/* Where the next @size bytes go, or NULL if they do not fit. */
static inline void *rawpmu_ring_next(const struct rawpmu_ring *ring, size_t size)
{
	if (rawpmu_ring_used(ring) > ring->size - size)
		return NULL;
	return ring->data + (ring->head & (ring->size - 1));
}

static inline void rawpmu_ring_advance(struct rawpmu_ring *ring, size_t size)
{
	ring->head += size;
	/* Release: the record is whole before the reader sees it. */
	smp_store_release(&ring->header->head, ring->head);
}

#endif
