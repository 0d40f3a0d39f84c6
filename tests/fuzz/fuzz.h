/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzz targets share. They run in a directory of their own. */
#ifndef FUZZ_H
#define FUZZ_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "macros.h"

/* A copy that the target may change. A NUL follows the bytes. */
struct input {
	char *bytes;
	size_t size;
};

_Noreturn void finding(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);

#define require(condition, ...) \
	((condition) ? (void)0 : finding(__FILE__, __LINE__, __VA_ARGS__))

/* Writes the input to a file, and returns the path. */
const char *save(const char *path, struct input input);

/* The library call that has just failed gave a cause. */
void require_cause(void);

/* The text is UTF-8, and has no control character but those allowed. */
void require_printable(const char *text, size_t size, const char *allowed);

/* exits.c: whether a parser of the command's returns, rather than ending in a usage error. */
bool is_accepted(void (*parse)(const char *text, void *result), const char *text, void *result);

struct command;

/*
 * exits.c: runs a subcommand in a child, which has to end in an orderly way.
 * Its output must be printable, and with --json one JSON object a line.
 */
void run_command(const struct command *command, const char *const *words);

#define WORDS(...)	((const char *const[]){ __VA_ARGS__, NULL })

/* arguments.c */
void fuzz_cpu_list(struct input input);
void fuzz_number(struct input input);
void fuzz_register(struct input input);
void fuzz_choices(struct input input);
void fuzz_decode(struct input input);

/* events.c */
void fuzz_cpu_id(struct input input);
void fuzz_event_syntax(struct input input);
void fuzz_event_json(struct input input);
void fuzz_event_presets(struct input input);
void fuzz_event_map(struct input input);
void fuzz_event_index(struct input input);

/* files.c */
void fuzz_allowlist(struct input input);
void fuzz_elf(struct input input);
void fuzz_facts(struct input input);
void fuzz_proc_maps(struct input input);

/* formula.c */
void fuzz_infix(struct input input);
void fuzz_postfix(struct input input);

/* trace-file.c */
void fuzz_trace_file(struct input input);
void fuzz_report_text(struct input input);
void fuzz_report_json(struct input input);
void fuzz_report_summary(struct input input);
void fuzz_export_perf(struct input input);
void fuzz_export_ctf(struct input input);
void fuzz_export_dot(struct input input);

#endif
