// SPDX-License-Identifier: GPL-2.0
/* Making a thread wait for its reader, so that no record is lost. */
#include <linux/sched/signal.h>

#include "writer.h"

void rawpmu_writer_get(struct rawpmu_slots *slots)
{
	refcount_inc(&container_of(slots, struct rawpmu_writer, slots)->thread->ref);
}

void rawpmu_writer_put(struct rawpmu_slots *slots)
{
	struct rawpmu_thread *thread = container_of(slots, struct rawpmu_writer, slots)->thread;

	if (!slots->used)
		rcuwait_wake_up(&thread->wait);
	rawpmu_thread_put(thread);
}

/* The reader must not wait for itself, and nobody must wait for one that has exited. */
bool rawpmu_writer_waits(const struct rawpmu_writer *writer)
{
	return writer->queue->slot_size && !writer->is_reader &&
	       atomic_read(&writer->thread->ctx->opener->signal->live);
}

static bool may_go_on(const struct rawpmu_writer *writer)
{
	return !rawpmu_writer_is_behind(writer) || READ_ONCE(writer->slots.closed) ||
	       !rawpmu_writer_waits(writer) || rawpmu_task_is_dying();
}

bool rawpmu_writer_wait(struct rawpmu_writer *writer)
{
	return !rcuwait_wait_event(&writer->thread->wait, may_go_on(writer),
				   TASK_KILLABLE | TASK_FREEZABLE | TASK_NOLOAD) &&
	       !READ_ONCE(writer->thread->unlinked) && !rawpmu_task_is_dying();
}
