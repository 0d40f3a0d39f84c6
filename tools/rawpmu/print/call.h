/* SPDX-License-Identifier: GPL-2.0 */
/* A syscall as strace writes it. Each function returns the end of its text, with no NUL. */
#ifndef CALL_H
#define CALL_H

#include "print/record-args.h"

/* Room for a call and its result: four arguments from memory, each byte escaped, and the rest. */
#define CALL_TEXT_SIZE	(4 * 4 * RAWPMU_MAX_ARGS_SIZE + 8192)

/*
 * Writes openat(AT_FDCWD, "/etc/passwd", O_RDONLY), escaped for a terminal, from an
 * ENTER or EXIT record. later is NULL, or the call's EXIT or EXEC record, whose
 * arguments then take the place of the first record's.
 */
char *put_call(char *text, const struct rawpmu_record *record, const struct rawpmu_record *later);

/* Parts of that: the list in parentheses, and one argument that was copied from memory. */
char *put_arguments(char *text, const struct rawpmu_syscall *call, const struct record_args *args);
char *put_copy(char *text, const struct record_args *args, enum record_arg kind);

/* Writes " = 3", or " = -1 ENOENT (No such file or directory)", from an EXIT record. */
char *put_result(char *text, const struct rawpmu_syscall *call);

#endif /* CALL_H */
