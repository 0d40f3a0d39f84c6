/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The MAP records of a process's executable mappings. */
#ifndef STEP_MAPS_H
#define STEP_MAPS_H

#include "trace/step/thread/thread.h"

void step_report_maps(struct step_thread *thread);
void step_maps_syscall_left(struct step_thread *thread, bool may_have_mapped);
/* Makes the MAP records that its fresh branches need. Returns flags for their record. */
uint16_t step_maps_before_record(struct step_thread *thread);
void step_inherit_maps(pid_t child, pid_t parent);
void step_forget_maps(pid_t pid);

#endif /* STEP_MAPS_H */
