/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Handling what waitpid() reports of a thread. */
#ifndef STEP_STOP_H
#define STEP_STOP_H

#include "thread.h"

#define STEP_OPTIONS_UNTIL_EXEC	(PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC)
#define STEP_OPTIONS		(STEP_OPTIONS_UNTIL_EXEC | PTRACE_O_TRACEEXIT | \
				 PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK)

/* It may free the thread, and others. */
void step_handle_status(struct step_thread *thread, int status);

#endif /* STEP_STOP_H */
