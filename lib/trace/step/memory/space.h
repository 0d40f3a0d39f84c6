/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An address space: where its code is, and when that changes. */
#ifndef STEP_SPACE_H
#define STEP_SPACE_H

#include "trace/step/thread/thread.h"

/* Gives the thread @space, or a new one for NULL. It leaves the one that it had. */
void step_join_space(struct step_thread *thread, struct step_space *space);
void step_leave_space(struct step_thread *thread);
/* Undoes the thread's step_close_cache(), if it has made one. */
void step_reopen_cache(struct step_thread *thread);
/* Frees only the tracer's side of the code cache. */
void step_free_cache(struct step_space *space);

void step_refresh_mappings(struct step_thread *thread);
/* NULL unless @address was executable at the last refresh. */
const struct step_mapping *step_find_mapping(const struct step_space *space, uint64_t address);
bool step_is_cache(const struct step_space *space, uint64_t address);

/* Before a syscall, whose number in x86-64 is @nr. */
bool step_touches_cache(const struct step_space *space, int nr, const struct rawpmu_syscall *call);
bool step_may_change_code(struct step_thread *thread, int nr, const struct rawpmu_syscall *call);
/* At the entry of the thread's syscall, if it may change code. Until its exit, that code is stepped. */
void step_code_will_change(struct step_thread *thread);
/* Is a syscall under way that maps over, unmaps or alters any of @range? */
bool step_is_remapping(const struct step_space *space, struct step_range range);
/* Any of its code may have changed. */
void step_forget_code(struct step_space *space);
/* From now on any of its code can change with no syscall that we would see. */
void step_distrust_code(struct step_space *space);
/* At an attach: does that if another process has the same memory. */
void step_find_sharers(struct step_thread *thread);

#endif /* STEP_SPACE_H */
