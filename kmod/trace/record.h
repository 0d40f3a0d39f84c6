/* SPDX-License-Identifier: GPL-2.0 */
/* Turning a thread's state into a record. */
#ifndef RAWPMU_TRACE_RECORD_H
#define RAWPMU_TRACE_RECORD_H

#include "trace.h"

extern const struct rawpmu_slots_ops rawpmu_record_slots_ops;

/* The size of a record with no counts. */
size_t rawpmu_record_size(const struct rawpmu_history_shape *shape, unsigned int nr_branches);

/* Writes the branches, and any timing, that follow a record's fixed part. It never reads @out. */
static inline void rawpmu_record_write_branches(void *out, const struct rawpmu_record *record,
						const struct rawpmu_history *history)
{
	unsigned int count = record->nr_branches;
	struct rawpmu_branch *branches = out;
	struct rawpmu_timing *timing = (void *)(branches + count);

	if (!(record->flags & RAWPMU_FLAG_TIMING))
		timing = NULL;
	else if (count % 2)
		timing[count] = (struct rawpmu_timing){};
	rawpmu_history_copy(history, count, branches, timing);
}

/*
 * Completes @record, whose type, ip and type's own fields are set, and sends it with
 * the history as it stands. Only the thread's owner may call it, with interrupts off.
 */
void rawpmu_record_emit_plain(struct rawpmu_traced *traced, struct rawpmu_record *record);

/*
 * The same for the current task's own record. It adds the task's identity if that has
 * changed, and @args_size bytes of payloads.
 */
void rawpmu_record_emit_with(struct rawpmu_traced *traced, struct rawpmu_record *record,
			     const void *args, size_t args_size);

static inline void rawpmu_record_emit(struct rawpmu_traced *traced, struct rawpmu_record *record)
{
	rawpmu_record_emit_with(traced, record, NULL, 0);
}

#endif
