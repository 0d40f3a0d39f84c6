/* SPDX-License-Identifier: GPL-2.0 */
/* Exit statuses, which depend on the subcommand that is running. */
#ifndef EXIT_STATUS_H
#define EXIT_STATUS_H

#include <stdbool.h>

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

/* For standing in for another program, which has its own status for a failure. */
void set_failure_status(int status);

/* NULL before set_command(). */
const char *running_command(void);

/* 1 and 2, or 125 in a command that runs CMD. */
int failure_status(void);
int usage_status(void);

/* Passes on what an allocation returned, and exits if that is NULL. */
void *allocated(void *memory);

#endif /* EXIT_STATUS_H */
