/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that a thread was in at a record, as far as its history shows them. */
#ifndef EXPORT_STACK_H
#define EXPORT_STACK_H

#include "common/escape.h"
#include "common/numbers.h"
#include "rawpmu-file.h"

/* A longer name is cut. */
#define LONGEST_FRAME_NAME	512
#define FRAME_TEXT_SIZE		(LONGEST_FRAME_NAME * LONGEST_ESCAPE + HEX_SIZE + 8)
#define STACK_TEXT_SIZE		((RAWPMU_MAX_DEPTH + 2) * FRAME_TEXT_SIZE)

/* Escapes a name for a terminal, and its semicolons too. Needs FRAME_TEXT_SIZE. */
char *put_frame_name(char *text, const char *name);

/* Turns each semicolon from start to end into \x3b, in place. Returns the new end. */
char *escape_semicolons(char *start, char *end);

/*
 * Writes "main;load;open", from the outermost function to that of the record's ip. The
 * first is "[...]" if callers may be missing. Returns the end.
 */
char *put_stack(char *text, const struct rawpmu_record *record, const struct rawpmu_places *places,
		const struct rawpmu_file_info *info);

#endif /* EXPORT_STACK_H */
