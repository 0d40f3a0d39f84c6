/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Getting a thread through its rseq critical sections. */
#ifndef STEP_RSEQ_H
#define STEP_RSEQ_H

#include "thread.h"

void step_find_rseq(struct step_thread *thread);
void step_inherit_rseq(struct step_rseq *child, const struct step_rseq *parent);
void step_forget_rseq(struct step_rseq *rseq);
/* The instruction at @ip takes @address. Returns whether that is a section's descriptor. */
bool step_note_section(struct step_thread *thread, uint64_t ip, uint64_t address);
void step_forget_sections(struct step_space *space, struct step_range range);
/* The end of the section that the next instruction is known to lead into, or 0. */
uint64_t step_section_ahead(const struct step_thread *thread);
uint64_t step_rseq_section_end(struct step_thread *thread, bool may_use_cache);
uint64_t step_rseq_resume_address(const struct step_thread *thread);

#endif /* STEP_RSEQ_H */
