/* SPDX-License-Identifier: GPL-2.0 */
/* Times as text. Each function returns the end, with no NUL. */
#ifndef TIMES_H
#define TIMES_H

#include <stdint.h>

/* Each -t moves on to the next. */
enum time_style { TIME_NONE, TIME_SECONDS, TIME_MICROSECONDS, TIME_SINCE_EPOCH };

/* Writes 0.000012. */
char *put_seconds(char *text, uint64_t ns);

/* These take CLOCK_REALTIME. The first writes the local time of day, the second RFC 3339. */
char *put_time(char *text, uint64_t ns, enum time_style style);
char *put_utc(char *text, uint64_t ns);

#endif /* TIMES_H */
