/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stopped thread's identity and its syscall's arguments, as the module would capture them. */
#ifndef STEP_PAYLOADS_H
#define STEP_PAYLOADS_H

#include "trace/step/thread/thread.h"

/* Writes those that @record should have at @start, and returns their size. */
size_t step_write_payloads(struct step_thread *thread, const struct rawpmu_record *record,
			   char *start);

#endif /* STEP_PAYLOADS_H */
