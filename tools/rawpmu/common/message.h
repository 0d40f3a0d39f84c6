/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Messages and exit statuses. A message is one line on standard error. It is
 * escaped as a whole, so it may quote anything, and its format may use %m.
 */
#ifndef MESSAGE_H
#define MESSAGE_H

#include <stdbool.h>

#define __printf(...)	__attribute__((__format__(__printf__, __VA_ARGS__)))

enum {
	STATUS_FAILURE = 1,
	STATUS_USAGE = 2,
	STATUS_OWN_FAILURE = 125,	/* either of those, in a command that runs CMD */
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNAL_BASE = 128,
};

/* main() calls it. A command that only sometimes runs CMD calls it again. */
void set_command(const char *name, bool runs_cmd);

/* 1, or 125 in a command that runs CMD. */
int failure_status(void);

__printf(1, 2) void note(const char *format, ...);
__printf(1, 2) _Noreturn void die(const char *format, ...);

/* Adds where to find help. */
__printf(1, 2) _Noreturn void usage_error(const char *format, ...);

/* Exits with this status, unless standard output could not be written. */
_Noreturn void finish(int status);

/* Passes on what an allocation returned, and dies if that is NULL. */
void *allocated(void *memory);

#endif /* MESSAGE_H */
