/* SPDX-License-Identifier: GPL-2.0 */
/* Child processes that may crash or hang, and that leave nothing behind. */
#ifndef MEASURE_PROCESS_H
#define MEASURE_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

/* As fork(), or dies. The child is killed when we end, and writes no core file. */
pid_t process_fork(void);

/*
 * Waits for the child, and gives its wait status. Returns false if it had to be ended,
 * because *progress stood still for that many seconds. It then gets SIGALRM, and a
 * second later SIGKILL. Without progress, the seconds count from now.
 */
bool process_wait(pid_t child, const unsigned int *progress, unsigned int seconds, int *status);

#endif /* MEASURE_PROCESS_H */
