/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rseq critical sections that the code cache leaves out. */
#ifndef STEP_SECTIONS_H
#define STEP_SECTIONS_H

#include "thread.h"

/* The instruction at @ip takes @address. Returns whether that is a section's descriptor. */
bool step_note_section(struct step_thread *thread, uint64_t ip, uint64_t address);
void step_forget_sections(struct step_space *space, struct step_range range);
bool step_knows_section(const struct step_space *space, uint64_t descriptor);
/* The end of the section that the next instruction is known to lead into, or 0. */
uint64_t step_section_ahead(const struct step_thread *thread);

#endif /* STEP_SECTIONS_H */
