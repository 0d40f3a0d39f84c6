/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The running kernel's functions and code, as far as it lets us see them. */
#ifndef KERNEL_KERNEL_H
#define KERNEL_KERNEL_H

#include <libelf.h>

#include "kallsyms.h"

/* It starts as all zero, and reads nothing before the first kernel_find(). */
struct kernel {
	bool is_loaded;
	struct kallsyms symbols;
	uint64_t modules_hash;
	int64_t next_check_ns;
	int64_t modules_since_ns;	/* before then, other modules may have had their addresses */
	int core_fd;			/* of /proc/kcore, or -1 */
	Elf *core;			/* its headers, or NULL */
};

struct kernel_answer {
	const char *name;	/* NULL if none is known. It lasts until kernel_update(). */
	uint64_t start;
	bool depends_on_time;
};

void kernel_free(struct kernel *kernel);

bool kernel_check_modules(struct kernel *kernel);

/* Follows the modules up to that time. True if earlier answers no longer hold. */
static inline bool kernel_update(struct kernel *kernel, int64_t time_ns)
{
	return kernel->symbols.count && time_ns > kernel->next_check_ns && kernel_check_modules(kernel);
}

struct kernel_answer kernel_find(struct kernel *kernel, uint64_t address, int64_t time_ns);

/* For an address that has a name. Returns how many bytes it read, which may be 0. */
size_t kernel_read_code(const struct kernel *kernel, uint64_t address, uint8_t *code, size_t size);

#endif /* KERNEL_KERNEL_H */
