// SPDX-License-Identifier: LGPL-2.1-or-later
/* Sends records to the caller, and counts those that had no room. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "clocks.h"
#include "proc-task.h"
#include "protocol.h"
#include "send.h"

/* Returns false if there was no room. A caller that has gone needs no more. */
static bool send_record(struct rawpmu_record *record, int flags)
{
	record->seq = step_tracer.seq;
	record->time_ns = now_ns();
	if (TEMP_FAILURE_RETRY(send(step_tracer.fd, record, record->size,
				    flags | MSG_NOSIGNAL)) >= 0) {
		step_tracer.seq++;
		return true;
	}
	if (errno == EAGAIN)
		return false;
	if (errno != EPIPE && errno != ECONNRESET)
		step_tracer.error = errno;
	return true;
}

void step_send_lost(int send_flags)
{
	struct rawpmu_record record = {
		.size = sizeof(record),
		.type = RAWPMU_RECORD_LOST,
		.lost.count = step_tracer.lost,
	};

	if (step_tracer.lost && send_record(&record, send_flags))
		step_tracer.lost = 0;
}

void step_send(struct step_thread *thread, struct rawpmu_record *record, size_t trailing_bytes)
{
	int flags = step_tracer.config->flags & RAWPMU_TRACE_DROP ? MSG_DONTWAIT : 0;

	if (!thread->pinned)
		task_read_cpu(thread->tid, &thread->cpu);
	record->size = sizeof(*record) + roundup(trailing_bytes, sizeof(uint64_t));
	record->pid = thread->pid;
	record->tid = thread->tid;
	record->cpu = thread->cpu;

	step_send_lost(flags);
	if (step_tracer.lost || !send_record(record, flags)) {
		step_tracer.lost++;
		thread->has_identity = false;
	}
}

void step_send_map(struct step_thread *thread, const struct rawpmu_map *map, const char *name,
		   uint16_t flags)
{
	union step_record out;

	memset(&out, 0, sizeof(out.record) + sizeof(out.name));
	out.record.type = RAWPMU_RECORD_MAP;
	out.record.flags = flags;
	out.record.map = *map;
	snprintf(out.name, sizeof(out.name), "%s", name);
	step_send(thread, &out.record, strlen(out.name) + 1);
}
