// SPDX-License-Identifier: GPL-2.0
/* Counts keys in a hash table with chains. */
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "report/tally.h"

#define MOST_BYTES	(40 << 20)
/* The bucket, the list's entry and malloc()'s own. */
#define OVERHEAD	48
#define MULTIPLIER	0x9e3779b97f4a7c15ULL

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * MULTIPLIER;
	return hash << 32 | hash >> 32;
}

static uint64_t hash_of(const char *key, size_t size)
{
	uint64_t hash = size, word;

	for (; size >= sizeof(word); size -= sizeof(word), key += sizeof(word)) {
		memcpy(&word, key, sizeof(word));
		hash = mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | (unsigned char)*key++;
	return mix(hash, word);
}

static void add_to_bucket(struct tally *tally, struct tallied *entry)
{
	struct tallied **bucket = &tally->buckets[entry->hash & (tally->room - 1)];

	entry->next = *bucket;
	*bucket = entry;
}

static void grow(struct tally *tally)
{
	tally->room = 2 * tally->room ?: 64;
	tally->all = allocated(reallocarray(tally->all, tally->room, sizeof(void *)));
	free(tally->buckets);
	tally->buckets = allocated(calloc(tally->room, sizeof(void *)));
	for (size_t i = 0; i < tally->count; i++)
		add_to_bucket(tally, tally->all[i]);
}

static struct tallied *keep(struct tally *tally, const void *key, size_t size, uint64_t hash)
{
	struct tallied *kept = allocated(malloc(sizeof(*kept) + size));

	*kept = (struct tallied){ .hash = hash, .count = 1, .number = tally->count, .size = size };
	memcpy(kept->key, key, size);
	if (tally->count == tally->room)
		grow(tally);
	add_to_bucket(tally, kept);
	tally->all[tally->count++] = kept;
	tally->bytes += sizeof(*kept) + size + OVERHEAD;
	return kept;
}

static struct tallied *find(const struct tally *tally, const void *key, size_t size, uint64_t hash)
{
	struct tallied *entry = tally->count ? tally->buckets[hash & (tally->room - 1)] : NULL;

	while (entry && (entry->hash != hash || entry->size != size || memcmp(entry->key, key, size) != 0))
		entry = entry->next;
	return entry;
}

struct tallied *tally_find(const struct tally *tally, const void *key, size_t size)
{
	return find(tally, key, size, hash_of(key, size));
}

struct tallied *tally_add(struct tally *tally, const void *key, size_t size, bool force)
{
	uint64_t hash = hash_of(key, size);
	struct tallied *found = find(tally, key, size, hash);

	if (found)
		found->count++;
	else if (force || tally->bytes < MOST_BYTES)
		found = keep(tally, key, size, hash);
	return found;
}

void tally_free(struct tally *tally)
{
	for (size_t i = 0; i < tally->count; i++)
		free(tally->all[i]);
	free(tally->all);
	free(tally->buckets);
	*tally = (struct tally){};
}
