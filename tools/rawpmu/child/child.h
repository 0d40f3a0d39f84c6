/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Running CMD, and the signals that ask us to stop: INT, QUIT, TERM and HUP.
 *
 * No signal that can be caught ends us while we run a command, so the report is
 * always whole. Each reaches CMD once; forward.c says how. CMD starts with the
 * dispositions and mask that we were given.
 */
#ifndef CHILD_H
#define CHILD_H

#include <stdbool.h>
#include <sys/types.h>

struct rawpmu;

/* For --user: a name or a number. Dies if there is none, or we cannot become it. */
void child_set_user(const char *name);

/* Runs CMD, attached to pmu unless that is NULL. Exits with 125 to 127 if it cannot. */
pid_t child_start(struct rawpmu *pmu, char *const argv[]);

/*
 * Starts forwarding signals, as the first child_start() otherwise does. That forks
 * two processes, so call it before counting on CPUs, to keep them out of the counts.
 */
void child_take_signals(void);

/* Raises our limit on open files, and says whether it rose. CMD gets the one that we were given. */
bool allow_many_files(void);

/* The parts of child_start(), for another launcher in the manner of rawpmu_spawn(). */
void child_before_spawn(void);
int child_prepare(void *unused);
pid_t child_after_spawn(pid_t result);

/* Whether CMD has ended, and whether a signal did that. They leave it to be waited for. */
bool child_has_ended(void);
bool child_was_killed(void);

/* Waits for CMD. Returns our exit status: its own, or 128 plus its signal. */
int child_wait(void);

/* The same for a wait status that someone else collected. */
int child_reaped(int wait_status);

/* For a run without CMD. The signals then interrupt poll() and sleeps. */
void catch_stop_signals(void);

/* The latest such signal since the previous call, or 0. */
int take_stop_signal(void);

#endif /* CHILD_H */
