/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Getting a thread through its rseq critical sections. */
#ifndef STEP_RSEQ_H
#define STEP_RSEQ_H

#include "thread.h"

void step_find_rseq(struct step_thread *thread);
void step_inherit_rseq(struct step_rseq *child, const struct step_rseq *parent);
void step_forget_rseq(struct step_rseq *rseq);
uint64_t step_rseq_section_end(struct step_thread *thread, bool may_use_cache);
uint64_t step_rseq_resume_address(const struct step_thread *thread);

#endif /* STEP_RSEQ_H */
