// SPDX-License-Identifier: LGPL-2.1-or-later
/* A cache's life, its fragments, and the links between them. */
#include <stdlib.h>
#include <string.h>

#include "emit.h"
#include "syscall-code.h"

#define FIRST_SLOTS	2048
#define BLOCK_BYTES	256
#define BLOCK_SLOTS	32

struct cache *cache_new(const struct cache_program *program, void *memory, uint32_t base,
			uint32_t filter, bool logs_calls)
{
	struct cache *cache = calloc(1, sizeof(*cache));

	if (!cache)
		return NULL;
	cache->program = program;
	cache->memory = memory;
	cache->base = base;
	cache->filter = filter;
	cache->logs_calls = logs_calls;
	cache->points = malloc(MAX_POINTS * sizeof(*cache->points));
	cache->nr_points = 1;
	cache->fragments = calloc(FIRST_SLOTS, sizeof(*cache->fragments));
	cache->nr_slots = FIRST_SLOTS;
	if (!cache->points || !cache->fragments) {
		cache_free(cache);
		return NULL;
	}

	/* An empty slot of the table leads here. */
	cache->used = CACHE_CODE;
	EMIT(cache, INT3, INT3);
	emit_syscall_code(cache);
	cache->kept = cache->used;
	return cache;
}

void cache_free(struct cache *cache)
{
	free(cache->points);
	free(cache->fragments);
	free(cache);
}

/* Copying looks up each instruction, so the fragments of one block lie together. */
static uint32_t hash(uint64_t ip)
{
	return (ip / BLOCK_BYTES * 0x9e3779b97f4a7c15 >> 32) + ip % BLOCK_BYTES * BLOCK_SLOTS / BLOCK_BYTES;
}

struct fragment *fragment_slot(const struct cache *cache, uint64_t ip)
{
	for (uint32_t index = hash(ip);; index++) {
		struct fragment *slot = &cache->fragments[index & (cache->nr_slots - 1)];

		if (slot->ip == ip || !slot->ip)
			return slot;
	}
}

struct fragment *fragment_get(struct cache *cache, uint64_t ip)
{
	struct fragment *fragment = fragment_slot(cache, ip);

	cache->nr_fragments += !fragment->ip;
	fragment->ip = ip;
	return fragment;
}

static bool grow_fragments(struct cache *cache)
{
	struct fragment *old = cache->fragments, *grown;
	uint32_t nr_old = cache->nr_slots;

	grown = nr_old < MAX_FRAGMENT_SLOTS ? calloc(4UL * nr_old, sizeof(*old)) : NULL;
	if (!grown)
		return false;
	cache->fragments = grown;
	cache->nr_slots *= 4;
	for (uint32_t i = 0; i < nr_old; i++) {
		if (old[i].ip)
			*fragment_slot(cache, old[i].ip) = old[i];
	}
	free(old);
	return true;
}

bool cache_reserve(struct cache *cache, uint32_t code, uint32_t points, uint32_t fragments)
{
	if (cache->is_full)
		return false;
	if (cache->used + code <= CACHE_FRAMES && cache->nr_points + points <= MAX_POINTS &&
	    (cache->nr_fragments + fragments <= cache->nr_slots / 4 * 3 || grow_fragments(cache)))
		return true;
	cache->is_full = true;
	cache_invalidate(cache, 0, UINT64_MAX);
	return false;
}

/* A link changes by its first byte alone, so a thread sees either the trap or the whole jump. */
void fragment_connect(struct cache *cache, const struct fragment *fragment)
{
	for (uint32_t id = fragment->links; id; id = cache->points[id].next_link) {
		uint32_t at = cache->points[id].at, distance = fragment->at - (at + LINK_SIZE);

		if (cache->memory[at] == JUMP)
			continue;
		memcpy(cache->memory + at + 1, &distance, sizeof(distance));
		__atomic_store_n(cache->memory + at, JUMP, __ATOMIC_RELEASE);
	}
}

static void drop_copy(struct cache *cache, struct fragment *fragment)
{
	for (uint32_t id = fragment->links; id; id = cache->points[id].next_link)
		__atomic_store_n(cache->memory + cache->points[id].at, INT3, __ATOMIC_RELAXED);
	/* The other entries of this slot come back at their next miss. */
	if (fragment->has_entry)
		__atomic_store_n(table_slot(cache, fragment->ip), 0, __ATOMIC_RELAXED);
	*fragment = (struct fragment){ .ip = fragment->ip, .links = fragment->links };
}

/* Looks at @count slots from @index, and at those that their fragments can have spilled into. */
static void drop_copies(struct cache *cache, uint32_t index, uint32_t count, uint64_t start, uint64_t end)
{
	for (uint32_t i = 0;; i++) {
		struct fragment *at = &cache->fragments[(index + i) & (cache->nr_slots - 1)];

		if (i >= count && !at->ip)
			return;
		if (at->size && at->ip < end && at->ip + at->size > start)
			drop_copy(cache, at);
	}
}

void cache_invalidate(struct cache *cache, uint64_t start, uint64_t end)
{
	/* A copy ends within the page where it starts, bar its last instruction. */
	uint64_t first = start < WINDOW_SLACK ? 0 : (start - WINDOW_SLACK) / WINDOW_BYTES * WINDOW_BYTES;

	if ((end - first) / BLOCK_BYTES >= cache->nr_slots / BLOCK_SLOTS) {
		drop_copies(cache, 0, cache->nr_slots, start, end);
	} else {
		for (uint64_t block = first / BLOCK_BYTES; block <= end / BLOCK_BYTES; block++)
			drop_copies(cache, hash(block * BLOCK_BYTES), BLOCK_SLOTS, start, end);
	}
	for (int i = 0; i < NR_WINDOWS; i++)
		cache->windows[i].size = 0;
}

bool cache_is_full(const struct cache *cache)
{
	return cache->is_full;
}

void cache_flush(struct cache *cache)
{
	memset(cache->fragments, 0, cache->nr_slots * sizeof(*cache->fragments));
	cache->nr_fragments = 0;
	cache->nr_points = 1;
	cache->used = cache->kept;
	cache->is_full = false;
}

void cache_set_rule(struct cache *cache, uint16_t nr, enum cache_rule rule)
{
	cache->memory[CACHE_RULES + nr] = cache->syscall.by_rule[rule];
}

uint64_t cache_pass_rule(const struct cache *cache, uint64_t ip)
{
	uint32_t rules = cache->base + cache->syscall.rules;

	return ip == rules + 1 ? rules + cache->syscall.by_rule[CACHE_ALWAYS] : 0;
}
