// SPDX-License-Identifier: GPL-2.0
/*
 * Readers allocate megabytes and touch little of it. Poisoning that would take ASan
 * most of the time, so such a block is mapped instead, and ends at a guard page.
 */
#include <sys/mman.h>

#include "fuzz.h"

#define BIG		(1UL << 20)
#define PAGE		4096UL
#define ALIGNMENT	16

void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);
void __real_free(void *memory);
void __wrap_free(void *memory);

static struct block {
	char *mapping, *memory;
	size_t mapped;
} blocks[8];

static struct block *block_at(const void *memory)
{
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		if (blocks[i].memory == memory)
			return &blocks[i];
	}
	return NULL;
}

static void *map_block(size_t size)
{
	struct block *block = block_at(NULL);
	size_t room = (size + PAGE - 1) / PAGE * PAGE;

	require(block, "big blocks leak");
	block->mapped = room + PAGE;
	block->mapping = mmap(NULL, block->mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require(block->mapping != MAP_FAILED &&
		!mprotect(block->mapping, room, PROT_READ | PROT_WRITE), "%zu bytes: %m", size);
	block->memory = block->mapping + (room - size) / ALIGNMENT * ALIGNMENT;
	return block->memory;
}

void *__wrap_malloc(size_t size)
{
	return size >= BIG ? map_block(size) : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
	return count == 1 && size >= BIG ? map_block(size) : __real_calloc(count, size);
}

void __wrap_free(void *memory)
{
	struct block *block = memory ? block_at(memory) : NULL;

	if (!block) {
		__real_free(memory);
		return;
	}
	munmap(block->mapping, block->mapped);
	block->memory = NULL;
}
