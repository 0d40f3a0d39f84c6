/* SPDX-License-Identifier: GPL-2.0 */
/* A syscall's paths, argv and socket address as text, for formats that have only strings. */
#ifndef EXPORT_ARGS_H
#define EXPORT_ARGS_H

#include "print/record-args.h"

/* Room for one argument, and for all of a call's. */
#define ARGUMENT_TEXT_SIZE	(4 * RAWPMU_MAX_ARGS_SIZE + 64)
#define ARGUMENTS_TEXT_SIZE	(NR_RECORD_ARGS * ARGUMENT_TEXT_SIZE)

/* Its key in JSON, such as "path2". */
const char *argument_name(enum record_arg kind);

/* The RAWPMU_ARG_* flags of them all, and of each string of an argv. */
unsigned int arguments_flags(const struct record_args *args);

/* These escape for a terminal, and return the end, with no NUL. */

/* A socket address, or else a path or one string of an argv, without quotes. It must have data. */
char *put_bare_argument(char *text, enum record_arg kind, const struct rawpmu_arg *arg);

/* Writes path="/bin/ls" argv=["ls", "-l"]. Dots follow what is cut, and what is unread is ???. */
char *put_named_arguments(char *text, const struct record_args *args);

#endif /* EXPORT_ARGS_H */
