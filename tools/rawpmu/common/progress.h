/* SPDX-License-Identifier: GPL-2.0 */
/* How far a long run has got, on standard error. */
#ifndef PROGRESS_H
#define PROGRESS_H

#include "common/message.h"

/* Seconds since the first call. */
double progress_seconds(void);

/* True the first time, then often if standard error is a terminal, and otherwise seldom. */
bool progress_is_due(void);

/* On a terminal, each line replaces the one before. */
__printf(1, 2) void progress_show(const char *format, ...);

/* Before other output, which may go to the same terminal. */
void progress_clear(void);

#endif /* PROGRESS_H */
