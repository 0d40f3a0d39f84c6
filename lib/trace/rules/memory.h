/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The code in a process's memory, while one of its threads waits. */
#ifndef TRACE_RULES_MEMORY_H
#define TRACE_RULES_MEMORY_H

#include "trace/flow/code.h"
#include "trace/symbols/mappings.h"

struct memory {
	int bytes_fd;
	int pagemap_fd;
	/* The pages that memory_is_patched() has looked at, and its answers. */
	struct checked_page {
		uint64_t start;
		bool is_patched;
	} pages[2 * RAWPMU_MAX_DEPTH];
	size_t nr_pages;
};

/* These two return false with errno set. Close it either way. */
bool memory_is_permitted(pid_t tid);
bool memory_open(struct memory *memory, pid_t tid);
void memory_close(struct memory *memory);

/* Whether a page of a file's mapping has been written to, other than for breakpoints. */
bool memory_is_patched(struct memory *memory, const struct mapping *mapping, uint64_t address);

/* Whether the code around an address can be read with no wait for a filesystem. */
bool memory_has_code(const struct memory *memory, uint64_t address);

/* False unless at least the byte at the address could be read. The caller sets is_64bit. */
bool memory_read_code(const struct memory *memory, uint64_t address, struct code *code);

/* Reads only what the thread itself could, and needs no struct memory. Fails as process_vm_readv(). */
bool memory_read(pid_t tid, uint64_t address, void *to, size_t size);

#endif /* TRACE_RULES_MEMORY_H */
