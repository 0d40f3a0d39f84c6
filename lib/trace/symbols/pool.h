/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Memory for many small things that are all freed together. It starts as all zero. */
#ifndef POOL_H
#define POOL_H

#include <stddef.h>

struct pool {
	struct pool_chunk *newest;
	char *next;
	size_t left;
};

/* Aligned for pointers and 64-bit numbers. NULL if memory ran out. */
void *pool_alloc(struct pool *pool, size_t size);
void pool_free(struct pool *pool);

#endif /* POOL_H */
