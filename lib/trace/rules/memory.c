// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads a waiting thread's memory. */
#include <errno.h>
#include <string.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <unistd.h>

#include "array-size.h"
#include "memory.h"
#include "proc.h"

#define PAGEMAP_PRESENT	(1ULL << 63)
#define PAGEMAP_SWAPPED	(1ULL << 62)
#define PAGEMAP_FILE	(1ULL << 61)

#define OPCODE_INT3	0xcc

bool memory_read(pid_t tid, uint64_t address, void *to, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
	struct iovec here = { to, size }, there = { (void *)address, size };

	/* A short read sets no errno. */
	errno = EFAULT;
	return process_vm_readv(tid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

/* The kernel checks the permission before the address. */
bool memory_is_permitted(pid_t tid)
{
	char byte;

	return memory_read(tid, 0, &byte, 1) || errno == EFAULT;
}

bool memory_open(struct memory *memory, pid_t tid)
{
	memory->nr_pages = 0;
	memory->bytes_fd = proc_open(tid, "mem");
	memory->pagemap_fd = memory->bytes_fd < 0 ? -1 : proc_open(tid, "pagemap");
	return memory->pagemap_fd >= 0;
}

void memory_close(struct memory *memory)
{
	if (memory->bytes_fd >= 0)
		close(memory->bytes_fd);
	if (memory->pagemap_fd >= 0)
		close(memory->pagemap_fd);
}

/* What cannot be read counts as a private copy. */
static uint64_t page_entry(const struct memory *memory, uint64_t address)
{
	uint64_t entry = 0;

	if (pread(memory->pagemap_fd, &entry, sizeof(entry), (off_t)(address / PAGE_SIZE * sizeof(entry))) < 0)
		return PAGEMAP_SWAPPED;
	return entry;
}

bool memory_has_code(const struct memory *memory, uint64_t address)
{
	return page_entry(memory, address - CODE_BEFORE) & page_entry(memory, address + CODE_AFTER - 1) &
	       PAGEMAP_PRESENT;
}

/* A write to a private mapping of a file leaves a copy, which the file no longer backs. */
static bool is_private_copy(const struct memory *memory, uint64_t page)
{
	uint64_t entry = page_entry(memory, page);

	return (entry & (PAGEMAP_PRESENT | PAGEMAP_SWAPPED)) && !(entry & PAGEMAP_FILE);
}

static bool differs_from_file(const struct memory *memory, const struct mapping *mapping, uint64_t page)
{
	const struct image *image = mapping->object->image;
	uint8_t now[PAGE_SIZE], file[PAGE_SIZE] = {};

	if (!image || pread(memory->bytes_fd, now, PAGE_SIZE, (off_t)page) != PAGE_SIZE ||
	    pread(image->fd, file, PAGE_SIZE, (off_t)(page - mapping->start + mapping->offset)) <= 0)
		return true;
	if (!memcmp(now, file, PAGE_SIZE))
		return false;
	for (size_t i = 0; i < PAGE_SIZE; i++) {
		if (now[i] != file[i] && now[i] != OPCODE_INT3)
			return true;
	}
	return false;
}

bool memory_is_patched(struct memory *memory, const struct mapping *mapping, uint64_t address)
{
	uint64_t page = address - address % PAGE_SIZE;
	bool is_patched;

	for (size_t i = 0; i < memory->nr_pages; i++) {
		if (memory->pages[i].start == page)
			return memory->pages[i].is_patched;
	}
	is_patched = is_private_copy(memory, page) && differs_from_file(memory, mapping, page);
	if (memory->nr_pages < ARRAY_SIZE(memory->pages))
		memory->pages[memory->nr_pages++] = (struct checked_page){ page, is_patched };
	return is_patched;
}

bool memory_read_code(const struct memory *memory, uint64_t address, struct code *code)
{
	size_t before = CODE_BEFORE;
	ssize_t got;

	got = pread(memory->bytes_fd, code->bytes, sizeof(code->bytes), (off_t)(address - before));
	/* The page before may be a hole. */
	if (got < 0 && address % PAGE_SIZE < before) {
		before = address % PAGE_SIZE;
		got = pread(memory->bytes_fd, code->bytes + CODE_BEFORE - before,
			    before + CODE_AFTER, (off_t)(address - before));
	}
	code->before = got < (ssize_t)before ? 0 : before;
	code->after = got < (ssize_t)before ? 0 : got - before;
	return code->after;
}
