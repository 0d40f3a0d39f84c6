/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A thread's open calls. Without the filter call_stack it has none, and these do nothing. */
#ifndef STEP_STACK_H
#define STEP_STACK_H

#include "thread.h"

bool step_keeps_stacks(void);
void step_stack_start(struct step_thread *thread);
void step_stack_inherit(struct step_stack *child, const struct step_stack *parent);
void step_stack_first_stop(struct step_thread *thread);
void step_stack_lose(struct step_thread *thread);
void step_stack_loaded(struct step_thread *thread);
bool step_stack_needs_stop(const struct step_instruction *instruction);
void step_stack_execute(struct step_thread *thread, const struct step_instruction *done);
void step_stack_replay(struct step_thread *thread, const struct cache_event *event);
void step_stack_check_for_handler(struct step_thread *thread);
void step_stack_sync(struct step_thread *thread);
void step_stack_copy(const struct step_thread *thread, struct rawpmu_snapshot *out);

#endif /* STEP_STACK_H */
