/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Notes and errors. Each is one line on standard error. It is escaped
 * as a whole, so it may quote anything, and its format may use %m.
 */
#ifndef MESSAGE_H
#define MESSAGE_H

#include "common/exit-status.h"

#define __printf(...)	__attribute__((__format__(__printf__, __VA_ARGS__)))

__printf(1, 2) void note(const char *format, ...);
__printf(1, 2) _Noreturn void die(const char *format, ...);

/* Adds where to find help. */
__printf(1, 2) _Noreturn void usage_error(const char *format, ...);

/* Exits with this status, unless standard output could not be written. */
_Noreturn void finish(int status);

#endif /* MESSAGE_H */
