/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_RECORD_H
#define RAWPMU_RECORD_H

#include "thread.h"

size_t rawpmu_record_size(const struct rawpmu_history_shape *shape, unsigned int nr_branches);

/* Writes what follows a record's fixed part. It never reads @out. */
void rawpmu_record_write_branches(void *out, const struct rawpmu_record *record,
				  const struct rawpmu_history *history);

/*
 * Completes @record, whose type, ip and payload are set, and sends it with the
 * history as it stands. Only the thread's owner may call it, and it does not sleep.
 */
void rawpmu_record_emit(struct rawpmu_thread *thread, struct rawpmu_record *record);

#endif
