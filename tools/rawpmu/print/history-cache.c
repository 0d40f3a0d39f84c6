// SPDX-License-Identifier: GPL-2.0
/*
 * The bytes lie in a ring, where new ones overwrite the oldest. Many histories come
 * only with one syscall's entry and exit. So that those touch no new memory, a
 * history stays in a buffer of its own until it is added for the second time.
 */
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

#include "print/history-cache.h"

#define NR_SLOTS	8192
#define RING_SIZE	(8 << 20)
#define MOST_BYTES	(64 << 10)	/* for one history */

struct slot {
	struct history_key key;
	uint64_t position;	/* counts on when the ring wraps */
	uint32_t size;
	bool is_in_ring;
};

/* Both arrays of bytes are aligned as the slots are. */
static struct {
	uint64_t head;
	const struct slot *latest;
	struct slot slots[NR_SLOTS];
	char latest_bytes[MOST_BYTES];
	/* What starts near the end runs on past it. */
	char ring[RING_SIZE + MOST_BYTES];
} cache;

/* Ids count up, so the oldest is the one that gives way. */
static struct slot *slot_of(struct history_key key)
{
	return &cache.slots[key.id % NR_SLOTS];
}

static bool holds(const struct slot *slot, struct history_key key)
{
	return slot->key.id == key.id && slot->key.variant == key.variant;
}

const void *history_cache_find(struct history_key key, size_t *size)
{
	const struct slot *slot = slot_of(key);

	if (!key.id || !holds(slot, key))
		return NULL;
	*size = slot->size;
	if (!slot->is_in_ring)
		return slot == cache.latest ? cache.latest_bytes : NULL;
	if (cache.head - slot->position > RING_SIZE)
		return NULL;
	return &cache.ring[slot->position % RING_SIZE];
}

bool history_cache_will_last(struct history_key key)
{
	const struct slot *slot = slot_of(key);

	/* Padding takes up some of the ring too. */
	return slot->is_in_ring && cache.head - slot->position < RING_SIZE - 2 * HISTORY_LASTS_FOR;
}

void history_cache_add(struct history_key key, const void *bytes, size_t size)
{
	struct slot *slot = slot_of(key);

	if (!key.id || size > MOST_BYTES)
		return;
	*slot = (struct slot){ key, cache.head, size, .is_in_ring = holds(slot, key) };
	if (slot->is_in_ring) {
		memcpy(&cache.ring[cache.head % RING_SIZE], bytes, size);
		cache.head += roundup(size, sizeof(void *));
	} else {
		memcpy(cache.latest_bytes, bytes, size);
		cache.latest = slot;
	}
}

void history_cache_clear(void)
{
	cache.head += RING_SIZE + sizeof(void *);
	cache.latest = NULL;
}
