/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files in /proc/TID. */
#ifndef RAWPMU_UTIL_PROC_H
#define RAWPMU_UTIL_PROC_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* False if /proc is missing, or is another PID namespace's, where our ids name other processes. */
bool proc_is_ours(void);

/* These open /proc/TID/NAME to read, with close-on-exec. They fail as open() and fopen() do. */
int proc_open(pid_t tid, const char *name);
FILE *proc_fopen(pid_t tid, const char *name);

#endif /* RAWPMU_UTIL_PROC_H */
