/* SPDX-License-Identifier: GPL-2.0 */
/* Passing our signals on to CMD, unless it has got them by itself. */
#ifndef RELAY_H
#define RELAY_H

#include <signal.h>
#include <sys/types.h>

/* The one signal that the caller still gets. Linux never sends it. */
#define RELAY_SPARED_SIGNAL	SIGSTKFLT

/*
 * Blocks all other signals for good, and starts the thread that takes them.
 * observe() is told of each once CMD has it or has ended, in any thread.
 */
void relay_start(void (*observe)(int signo));

/* For each run of CMD: just before its fork, after its exec, and once it has ended. */
void relay_command_starts(void);
void relay_command_runs(pid_t pid);
void relay_command_ended(void);

#endif /* RELAY_H */
