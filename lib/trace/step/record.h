/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread's history, and the records that carry it. */
#ifndef STEP_RECORD_H
#define STEP_RECORD_H

#include "thread.h"

/* They are oldest first, and have passed the filter. */
void step_add_branches(struct step_history *history, const struct rawpmu_branch *branches, unsigned int count);
void step_lose_history(struct step_thread *thread);

/* Adds the history and its flags to a record. Returns the size of the branches. */
size_t step_copy_branches(struct step_thread *thread, struct rawpmu_snapshot *out);
void step_emit(struct step_thread *thread, const struct rawpmu_record *head);
void step_emit_syscall(struct step_thread *thread, enum rawpmu_record_type type, uint64_t ip);
void step_emit_exit(struct step_thread *thread, uint64_t ip);
void step_report_interruption(struct step_thread *thread);

#endif /* STEP_RECORD_H */
