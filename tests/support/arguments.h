/* SPDX-License-Identifier: GPL-2.0 */
/* Syscalls with odd arguments, and records' arguments as text to compare. */
#ifndef SUPPORT_ARGUMENTS_H
#define SUPPORT_ARGUMENTS_H

#include <rawpmu-args.h>

#include "harness.h"

/*
 * Such as `enter 1:"/a" 3:?`: the record's type, then each argument after its index.
 * An argv is in brackets and a socket address in hex. ? was not read, and a long string
 * is its first letter times its length. Flags follow: ... is cut, then P and L for pending
 * and late. NULL if the record has no arguments. Valid until the next call.
 */
const char *describe_arguments(const struct rawpmu_record *record);

/* A page below 4 GiB that starts with these bytes. An unmapped page follows it. */
char *low_page(const void *bytes, size_t size);

/* The same in a file's page, which is not resident until it is first read. */
char *absent_page(const void *bytes, size_t size);

#define absent_string(text) absent_page(text, sizeof(text))

/* So many times @letter, and a NUL. */
char *long_string(char letter, size_t length);

long i386_syscall(long nr, long a, const void *b, long c);

#endif
