/* SPDX-License-Identifier: GPL-2.0 */
/* Where a command reports: the file of -o, or a standard stream. There is one at a time. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/*
 * Opens path, or default_fd if that is NULL, or standard output for "-". Dies
 * if it cannot. CMD does not inherit it. Until output_begin(), an exit leaves
 * an existing file as it was and removes a new one.
 */
FILE *output_open(const char *path, int default_fd);

/* The run has started: empties the file and makes it its owner's alone. */
void output_begin(void);

/*
 * These format in place, without stdio's cost or its copy. output_reserve() gives
 * room for size bytes, and output_commit() writes those before end to the file. No
 * other output may come between the two. They work for any file, but are fast only for
 * that of output_open(), and there only if stdio's calls on it are rare.
 */
char *output_reserve(FILE *file, size_t size);
void output_commit(FILE *file, const char *end);
void output_write(FILE *file, const void *data, size_t size);
void output_printf(FILE *file, const char *format, ...) __attribute__((format(printf, 2, 3)));

/*
 * As output_write(), but may leave the bytes where they are for the kernel to copy. They
 * must stay the same until the next flush, which output_end_record() makes within 64 KiB.
 */
void output_in_place(FILE *file, const void *data, size_t size);

bool output_is_terminal(void);

/* Whether output_overwrite() can work, which it cannot on a pipe or a standard stream. */
bool output_can_seek(void);

/* Replaces bytes that were written before. */
void output_overwrite(off_t offset, const void *data, size_t size);

/* Has callback(arg) called when a signal interrupts a write that waits. NULL ends that. */
void output_while_blocked(void (*callback)(void *arg), void *arg);

/*
 * These return false once a write has failed, which they report once.
 * output_end_record() flushes when much is waiting, so that no write ends
 * within a record.
 */
bool output_end_record(void);
bool output_flush(void);
bool output_close(void);

#endif /* OUTPUT_H */
