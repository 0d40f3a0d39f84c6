/* SPDX-License-Identifier: GPL-2.0 */
/* A program under construction: its assembly text and what it will execute. */
#ifndef KNOWN_PROGRAM_H
#define KNOWN_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "expect.h"
#include "macros.h"

/* Labels are numbers; 0 is "no label". */
struct argument {
	int label;
	uint64_t value;
};

struct planned_syscall {
	const char *name;
	int nr;
	bool compat;
	bool ret_known;
	long ret;
	struct argument args[KNOWN_ARGS];
};

void program_begin(FILE *assembly, int bits);
void program_end(void);
void program_write_expectation(FILE *out, FILE *label_table);

int new_label(void);
void place(int label);

/* Text that is never executed: directives, data and traps. */
void directive(const char *format, ...) PRINTF_LIKE(1, 2);

/* One instruction each, which executes once at this point of the run. */
void plain(const char *format, ...) PRINTF_LIKE(1, 2);
void untaken(const char *format, ...) PRINTF_LIKE(1, 2);
void taken(enum known_kind kind, int to, const char *format, ...)
	PRINTF_LIKE(3, 4);
void system_call(const struct planned_syscall *call);

/*
 * All that followed loop_begin() runs @rounds times. Its last instruction must
 * be the taken branch back, which falls through in the last round.
 */
size_t loop_begin(void);
void loop_end(size_t begin, unsigned long rounds);

#endif
