/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sending records to the caller. */
#ifndef STEP_SEND_H
#define STEP_SEND_H

#include "thread.h"

/* Fills in the size, the ids, the CPU, the number and the time. */
void step_send(struct step_thread *thread, struct rawpmu_record *record, size_t trailing_bytes);
void step_send_map(struct step_thread *thread, const struct rawpmu_map *map, const char *name,
		   uint16_t flags);
void step_send_lost(int send_flags);

#endif /* STEP_SEND_H */
