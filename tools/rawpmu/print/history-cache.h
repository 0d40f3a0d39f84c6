/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Programs repeat their paths, so a printer or an exporter keeps here what it has
 * made of a history. One of them runs at a time, and the cache's size is fixed.
 */
#ifndef HISTORY_CACHE_H
#define HISTORY_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HISTORY_LASTS_FOR	(1 << 20)

struct history_key {
	uint64_t id;		/* from read_history_id(); nothing is kept for 0 */
	uint64_t variant;	/* whatever else the bytes depend on */
};

/* The bytes that were added, aligned for a pointer and valid until the next add; or NULL. */
const void *history_cache_find(struct history_key key, size_t *size);

/* Whether bytes just found stay the same while HISTORY_LASTS_FOR more are added. */
bool history_cache_will_last(struct history_key key);

void history_cache_add(struct history_key key, const void *bytes, size_t size);

/* Another source gives the same ids to other histories. */
void history_cache_clear(void);

#endif /* HISTORY_CACHE_H */
