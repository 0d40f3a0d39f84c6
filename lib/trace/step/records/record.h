/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The records that carry a thread's history. */
#ifndef STEP_RECORD_H
#define STEP_RECORD_H

#include "trace/step/thread/thread.h"

/* Adds the history and its flags to a record. Returns the size of the branches. */
size_t step_copy_branches(struct step_thread *thread, struct rawpmu_snapshot *out);
void step_emit(struct step_thread *thread, const struct rawpmu_record *head);
void step_emit_syscall(struct step_thread *thread, enum rawpmu_record_type type, uint64_t ip);
void step_emit_exit(struct step_thread *thread, uint64_t ip);
void step_report_interruption(struct step_thread *thread);

#endif /* STEP_RECORD_H */
