/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sending records to the caller. */
#ifndef STEP_SEND_H
#define STEP_SEND_H

#include "trace/step/thread/thread.h"

/* Fills in the size, the ids, the CPU and the time. */
void step_stamp(struct step_thread *thread, struct rawpmu_record *record, size_t trailing_bytes);
/* Stamps a record, numbers it and adds it to the batch. */
void step_send(struct step_thread *thread, struct rawpmu_record *record, size_t trailing_bytes);
void step_send_map(struct step_thread *thread, const struct rawpmu_map *map, const char *name,
		   uint16_t flags);

/* Would the thread's next record come right after its entry, in the same batch? */
bool step_can_repeat(const struct step_thread *thread);

/* Sends the batch. With RAWPMU_TRACE_DROP it waits for room only if @is_last. */
void step_flush(bool is_last);

#endif /* STEP_SEND_H */
