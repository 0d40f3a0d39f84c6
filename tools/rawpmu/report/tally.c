// SPDX-License-Identifier: GPL-2.0
/* Counts keys in a tsearch() tree. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "report/tally.h"

#define MOST_BYTES	(40 << 20)
/* The tree's node, the list's entry and malloc()'s own. */
#define OVERHEAD	64

static int compare(const void *left, const void *right)
{
	const struct tallied *a = left, *b = right;

	return (int)a->size - (int)b->size ?: memcmp(a->key, b->key, a->size);
}

static struct tallied *keep(struct tally *tally, const struct tallied *wanted)
{
	size_t size = sizeof(*wanted) + wanted->size;
	struct tallied *kept = memcpy(allocated(malloc(size)), wanted, size);

	/* The list's room doubles at each power of two. */
	if (!(tally->count & (tally->count - 1)))
		tally->all = allocated(reallocarray(tally->all, 2 * tally->count + 1, sizeof(void *)));
	tally->all[tally->count++] = kept;
	tally->bytes += size + OVERHEAD;
	allocated(tsearch(kept, &tally->tree, compare));
	return kept;
}

/* Valid until the next call. */
static struct tallied *entry_for(const struct tally *tally, const void *key, size_t size)
{
	static struct tallied *wanted;

	wanted = wanted ?: allocated(malloc(sizeof(*wanted) + LONGEST_TALLY_KEY));
	*wanted = (struct tallied){ .count = 1, .number = tally->count, .size = size };
	memcpy(wanted->key, key, size);
	return wanted;
}

struct tallied *tally_find(const struct tally *tally, const void *key, size_t size)
{
	struct tallied **found = tfind(entry_for(tally, key, size), &tally->tree, compare);

	return found ? *found : NULL;
}

struct tallied *tally_add(struct tally *tally, const void *key, size_t size, bool force)
{
	struct tallied *found = tally_find(tally, key, size);

	if (found)
		found->count++;
	else if (force || tally->bytes < MOST_BYTES)
		found = keep(tally, entry_for(tally, key, size));
	return found;
}

void tally_free(struct tally *tally)
{
	tdestroy(tally->tree, free);
	free(tally->all);
	*tally = (struct tally){};
}
