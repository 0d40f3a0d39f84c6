/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stopping with CMD, so that a shell sees its job stop. The signals are blocked,
 * so they do not stop us by themselves. Only forward.c calls this, under its lock.
 */
#ifndef JOB_CONTROL_H
#define JOB_CONTROL_H

#include <stdbool.h>
#include <sys/types.h>

/* SIGTSTP, SIGTTIN or SIGTTOU. */
bool suspends(int signo);

/* For each signal that we get. After one that suspends, we stop when CMD does. */
void job_note_signal(int signo);

/* Makes us stop for the latest such signal, whether CMD stops or not. */
void job_force_stop(void);

/* Stops us, if that is due, and returns when we are continued. command may be 0. */
void job_stop_if_due(pid_t command);

#endif /* JOB_CONTROL_H */
