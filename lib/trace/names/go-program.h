/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds Go's table in an ELF file. */
#ifndef NAMES_GO_PROGRAM_H
#define NAMES_GO_PROGRAM_H

#include <gelf.h>

#include "pclntab.h"

/* It starts as all zero. */
struct go_program {
	Elf *elf;		/* a handle of its own, which has the table's bytes */
	struct pclntab table;
};

/* @elf and @fd are the same file. False if it has no table, and then there is nothing to close. */
bool go_program_open(struct go_program *program, Elf *elf, int fd);
void go_program_close(struct go_program *program);

#endif /* NAMES_GO_PROGRAM_H */
