/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A stopped thread's payloads, as the module would capture them. Each function writes at @at,
 * and returns the end. It can wait for a page, so no argument is pending.
 */
#ifndef TRACE_PROC_CAPTURE_H
#define TRACE_PROC_CAPTURE_H

#include <stdbool.h>

#include "rawpmu.h"
#include "syscall/layout.h"

#define TASK_PAYLOADS_SIZE	(sizeof(struct rawpmu_payload) + sizeof(struct rawpmu_identity) + \
				 RAWPMU_MAX_ARGS_SIZE + RAWPMU_CAPTURE_SLACK)

/* False if the thread is gone. */
bool task_read_identity(pid_t tid, struct rawpmu_identity *identity);
char *task_put_identity(char *at, const struct rawpmu_identity *identity);

/* At a syscall's entry. @state gets what is left for the exit. With @tid 0, a path is our own. */
char *task_capture_passed(char *at, pid_t tid, const struct rawpmu_syscall *call,
			  struct rawpmu_capture_state *state);
char *task_capture_returned(char *at, pid_t tid, const struct rawpmu_syscall *call,
			    struct rawpmu_capture_state *state);

/* For an exec that had no ENTER record, from the stack that the new program starts with. */
char *task_capture_new_program(char *at, pid_t tid, uint64_t sp, unsigned int pointer_size);

#endif /* TRACE_PROC_CAPTURE_H */
