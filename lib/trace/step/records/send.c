// SPDX-License-Identifier: LGPL-2.1-or-later
/* Sends records to the caller in batches, and counts those that had no room. */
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

static struct step_batch batch;
static size_t batch_size;
static const struct rawpmu_record *latest;	/* in the batch, unless that is empty */
static uint64_t next_seq, nr_lost, latest_ns;

/* A caller that has gone needs no more. */
static void send_batch(int flags)
{
	if (batch_size && TEMP_FAILURE_RETRY(send(step_tracer.fd, &batch, batch_size, flags | MSG_NOSIGNAL)) < 0) {
		if (errno == EAGAIN)
			return;
		if (errno != EPIPE && errno != ECONNRESET)
			step_tracer.error = errno;
	}
	batch_size = 0;
}

static void append(struct rawpmu_record *record)
{
	record->seq = next_seq++;
	latest = memcpy(batch.bytes + batch_size, record, record->size);
	batch_size += record->size;
}

bool step_can_repeat(const struct step_thread *thread)
{
	return batch_size && batch_size < STEP_BATCH_SIZE && latest->type == RAWPMU_RECORD_ENTER &&
	       latest->tid == (uint32_t)thread->tid;
}

void step_flush(bool is_last)
{
	int flags = step_tracer.config->flags & RAWPMU_TRACE_DROP && !is_last ? MSG_DONTWAIT : 0;

	send_batch(flags);
	if (batch_size || !nr_lost)
		return;
	append(&(struct rawpmu_record){
		.size = sizeof(struct rawpmu_record),
		.type = RAWPMU_RECORD_LOST,
		.time_ns = latest_ns,
		.lost.count = nr_lost,
	});
	nr_lost = 0;
	if (is_last)
		send_batch(flags);
}

void step_stamp(struct step_thread *thread, struct rawpmu_record *record, size_t trailing_bytes)
{
	uint64_t time_ns = thread->logged_ns ?: now_ns();

	if (!thread->logged_ns && thread->pinned)
		thread->cpu = thread->pinned_cpu;
	else if (!thread->logged_ns)
		task_read_cpu(thread->tid, &thread->cpu);
	latest_ns = MAX(latest_ns, time_ns);
	record->size = sizeof(*record) + roundup(trailing_bytes, sizeof(uint64_t));
	record->pid = thread->pid;
	record->tid = thread->tid;
	record->cpu = thread->cpu;
	record->time_ns = latest_ns;
}

void step_send(struct step_thread *thread, struct rawpmu_record *record, size_t trailing_bytes)
{
	if (batch_size >= STEP_BATCH_SIZE)
		step_flush(false);
	step_stamp(thread, record, trailing_bytes);
	if (batch_size < STEP_BATCH_SIZE) {
		append(record);
	} else {
		nr_lost++;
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
