/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A witness is a process of ours that only reports the signals that it gets.
 * Nobody sends it one on purpose, so each was meant for many processes at once.
 * forward.c uses that to tell whether CMD got a signal too.
 */
#ifndef WITNESS_H
#define WITNESS_H

#include <stdbool.h>
#include <sys/signalfd.h>
#include <sys/types.h>

struct witness {
	pid_t pid;
	int fd;		/* readable when it has a report; -1 once it is gone */
};

/*
 * Starts one in our process group and one in its own. They are our children, and end when
 * we do. The caller must have blocked its signals. Dies on failure.
 */
void witness_start_pair(struct witness *inside, struct witness *outside);
void witness_end(struct witness *witness);

/* Takes the next report, if there is one. */
bool witness_read(struct witness *witness, struct signalfd_siginfo *info);

/* Asks for all that it has got so far. witness_await() gives those reports, and then false. */
void witness_ask(struct witness *witness);
bool witness_await(struct witness *witness, struct signalfd_siginfo *info);

#endif /* WITNESS_H */
