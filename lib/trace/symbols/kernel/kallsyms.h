/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions of the kernel and its modules, as /proc/kallsyms lists them. */
#ifndef KERNEL_KALLSYMS_H
#define KERNEL_KALLSYMS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct kernel_function {
	uint64_t start;
	uint64_t code_end;	/* of its module, or of the kernel itself */
	uint32_t name;		/* an offset in the names */
	bool is_in_module;
};

/* It starts as all zero. */
struct kallsyms {
	struct kernel_function *all;	/* by address */
	size_t count;
	char *names;
};

void kallsyms_empty(struct kallsyms *symbols);

/* Fills an empty table. It stays empty if the addresses are hidden, or if memory ran out. */
void kallsyms_read(struct kallsyms *symbols, FILE *file);

const struct kernel_function *kallsyms_find(const struct kallsyms *symbols, uint64_t address);

#endif /* KERNEL_KALLSYMS_H */
