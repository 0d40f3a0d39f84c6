/* SPDX-License-Identifier: GPL-2.0 */
/* The user's instructions, from text to bytes. Each call dies with the cause if it fails. */
#ifndef MEASURE_CODE_H
#define MEASURE_CODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For a text, for its bytes, and for all the copies that --unroll asks for. */
#define MAX_CODE_MIB	64
#define MAX_CODE_SIZE	((size_t)MAX_CODE_MIB << 20)

struct code {
	const char *name;	/* for messages: its option or its file */
	char *text;		/* NULL if it was not given */
	bool intel_syntax;
	uint8_t *bytes;		/* they run at any address */
	size_t size;
	size_t alignment;	/* a power of two up to a page, or 0 */
};

/* Fills in the name and the text. The path "-" is standard input. */
void code_from_file(struct code *code, const char *path);

/* Fills in the bytes, and passes on what the assembler says. It may take that many seconds. */
void code_assemble(struct code *code, unsigned int seconds);

void code_free(struct code *code);

/* The processor family's part: what to tell the assembler, and how to read its object file. */
extern const char *const assembler_option;
const char *syntax_directive(const struct code *code);
void code_from_object(struct code *code, int fd);

#endif /* MEASURE_CODE_H */
