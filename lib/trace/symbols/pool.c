// SPDX-License-Identifier: LGPL-2.1-or-later
/* An obstack would do, but it ends the process when memory runs out. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

#include "pool.h"

#define CHUNK_SIZE	((size_t)32 << 10)

struct pool_chunk {
	struct pool_chunk *older;
	uint64_t words[];
};

void *pool_alloc(struct pool *pool, size_t size)
{
	size = roundup(size, sizeof(uint64_t));
	if (size > pool->left) {
		size_t room = MAX(size, CHUNK_SIZE);
		struct pool_chunk *chunk = malloc(sizeof(*chunk) + room);

		if (!chunk)
			return NULL;
		chunk->older = pool->newest;
		*pool = (struct pool){ chunk, (char *)chunk->words, room };
	}
	pool->next += size;
	pool->left -= size;
	return pool->next - size;
}

void pool_free(struct pool *pool)
{
	while (pool->newest) {
		struct pool_chunk *chunk = pool->newest;

		pool->newest = chunk->older;
		free(chunk);
	}
	*pool = (struct pool){};
}
