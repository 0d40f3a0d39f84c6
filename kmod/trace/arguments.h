/* SPDX-License-Identifier: GPL-2.0 */
/* Records that carry a syscall's paths, socket address or argv. */
#ifndef RAWPMU_TRACE_ARGUMENTS_H
#define RAWPMU_TRACE_ARGUMENTS_H

#include "trace.h"

/* Each CPU's buffer for them. It is needed for as long as a thread is traced. */
int rawpmu_arguments_alloc(void);
void rawpmu_arguments_free(void);

/* Whether the entry of the thread's syscall has left something to capture at the exit. */
static inline bool rawpmu_arguments_due(const struct rawpmu_traced *traced)
{
	return traced->capture.pending || traced->capture.returns;
}

/* These send a record of the current task with the arguments that it has. Interrupts are off. */
void rawpmu_arguments_emit_entry(struct rawpmu_traced *traced, struct rawpmu_record *record);
void rawpmu_arguments_emit_exit(struct rawpmu_traced *traced, struct rawpmu_record *record);
void rawpmu_arguments_emit_exec(struct rawpmu_traced *traced, struct rawpmu_record *record,
				const struct linux_binprm *bprm);

/* Allocates what the last of those may need, before the lock under which it runs is taken. */
void rawpmu_arguments_prepare_exec(struct rawpmu_thread *thread);

#endif
