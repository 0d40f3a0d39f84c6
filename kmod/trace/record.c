// SPDX-License-Identifier: GPL-2.0
/* Turning a thread's state into a record. */
#include <linux/smp.h>

#include "count/count.h"
#include "record.h"
#include "trace.h"

static_assert(sizeof(struct rawpmu_record) == 112);

size_t rawpmu_record_size(const struct rawpmu_history_shape *shape, unsigned int nr_branches)
{
	return sizeof(struct rawpmu_record) + nr_branches * sizeof(struct rawpmu_branch) +
	       (shape->timed ? ALIGN(nr_branches * sizeof(struct rawpmu_timing), 8) : 0);
}

void rawpmu_record_emit(struct rawpmu_thread *thread, struct rawpmu_record *record)
{
	struct rawpmu_trace *trace = thread->ctx->trace;

	if (!rawpmu_trace_has_ring(trace) || thread->dormant)
		return;

	rawpmu_history_describe(&thread->history, &trace->mode.shape, thread->reported, record);
	record->size = rawpmu_record_size(&trace->mode.shape, record->nr_branches);
	record->pid = thread->pid;
	record->tid = thread->tid;
	record->cpu = raw_smp_processor_id();
	if (unlikely(thread->counts))
		rawpmu_count_describe(thread, record);

	/* After a drop, the next record still counts from the last one sent. */
	if (!rawpmu_queue_put(&trace->queue, thread, record))
		return;
	WRITE_ONCE(thread->reported, thread->history.total);
	/* An END that has to wait takes its counts later. */
	if (unlikely(thread->counts) && record->type != RAWPMU_RECORD_END)
		rawpmu_count_reported(thread);
}
