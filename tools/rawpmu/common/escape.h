/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps users' text, such as a file or thread name, from acting as anything else. */
#ifndef ESCAPE_H
#define ESCAPE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/*
 * A copy for a terminal, to be free()d. Backslashes, double quotes, control
 * characters and invalid UTF-8 become C escapes.
 */
char *escape_text(const char *text);
void print_text(FILE *file, const char *text);

/* The most that one byte becomes, which is \u001F in JSON. */
#define LONGEST_ESCAPE	6

/*
 * These write the text for a terminal, or as within the quotes of json_text()'s
 * string. They need room for one more escape, and return the end, with no NUL.
 */
char *put_escaped(char *end, const char *text);
char *put_json_escaped(char *end, const char *text);

bool is_utf8(const char *text);

/* A JSON string. JSON cannot hold invalid UTF-8, so such a byte becomes the text \xNN. */
json_t *json_text(const char *text);

/* A JSON string such as "0x1f". Many readers of JSON would round a number of 64 bits. */
json_t *json_hex(uint64_t value);

/* These two take over the reference. The second adds a newline. */
void print_json(FILE *file, json_t *value);
void print_json_line(FILE *file, json_t *value);

#endif /* ESCAPE_H */
