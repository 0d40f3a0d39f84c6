/* SPDX-License-Identifier: GPL-2.0 */
/* Passing our signals on to CMD, unless it has got them by itself. */
#ifndef FORWARD_H
#define FORWARD_H

#include <signal.h>
#include <sys/types.h>

/* The one signal left unblocked, to interrupt the main thread. Linux never sends it. */
#define FORWARD_WAKE_SIGNAL	SIGSTKFLT

/*
 * Blocks all other signals for good, and starts the thread that takes them.
 * notify() is told of each once CMD has it or has ended, in any thread.
 */
void forward_start(void (*notify)(int signo));

/* For each run of CMD: just before its fork, after its exec, and once it has ended. */
void forward_command_starts(void);
void forward_command_runs(pid_t pid);
void forward_command_ended(void);

#endif /* FORWARD_H */
