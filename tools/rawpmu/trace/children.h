/* SPDX-License-Identifier: GPL-2.0 */
/* The children that attaching to their parents leaves out. */
#ifndef TRACE_CHILDREN_H
#define TRACE_CHILDREN_H

#include <sys/types.h>

/*
 * Counts the live child processes of @pids, other than those and ourselves. An id may be
 * any thread's. It is 0 where /proc does not tell.
 */
size_t count_other_children(const pid_t *pids, size_t nr_pids);

#endif /* TRACE_CHILDREN_H */
