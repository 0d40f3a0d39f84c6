// SPDX-License-Identifier: LGPL-2.1-or-later
/* Histories, and the records that carry them to the caller. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "step.h"

uint64_t step_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void step_add_branch(struct step_history *history, uint32_t kind, uint64_t from, uint64_t to)
{
	if (!(kind & step_tracer.config->filter))
		return;

	history->branches[history->top++ % RAWPMU_MAX_DEPTH] = (struct rawpmu_branch){ from, to };
	history->length = MIN(history->length + 1, RAWPMU_MAX_DEPTH);
	history->fresh = MIN(history->fresh + 1, RAWPMU_MAX_DEPTH);
	if (history->length >= step_tracer.config->depth)
		history->gap = false;
}

void step_lose_history(struct step_thread *thread)
{
	thread->history.length = 0;
	thread->history.fresh = 0;
	thread->history.gap = true;
	step_stack_lose(thread);
}

/* Returns false if there was no room. A caller that has gone needs no more. */
static bool send_record(struct rawpmu_record *record, int flags)
{
	record->seq = step_tracer.seq;
	record->time_ns = step_now_ns();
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

void step_emit_lost(int send_flags)
{
	struct rawpmu_record record = {
		.size = sizeof(record),
		.type = RAWPMU_RECORD_LOST,
		.lost.count = step_tracer.lost,
	};

	if (step_tracer.lost && send_record(&record, send_flags))
		step_tracer.lost = 0;
}

static void copy_history(struct rawpmu_snapshot *out, const struct step_history *history)
{
	const struct rawpmu_trace_config *config = step_tracer.config;
	unsigned int length = MIN(history->length, config->depth);

	out->record.nr_branches = length;
	out->record.fresh = MIN(history->fresh, length);
	out->record.flags = (history->fresh >= config->depth ? RAWPMU_FLAG_OVERRUN : 0) |
			    (history->gap ? RAWPMU_FLAG_GAP : 0);
	for (unsigned int i = 0; i < length; i++)
		out->branches[i] = history->branches[(history->top - 1 - i) % RAWPMU_MAX_DEPTH];
}

static void emit(struct step_thread *thread, struct rawpmu_record *record, size_t trailing_bytes)
{
	int flags = step_tracer.config->flags & RAWPMU_TRACE_DROP ? MSG_DONTWAIT : 0;

	if (!thread->pinned)
		step_read_cpu(thread->tid, &thread->cpu);
	record->size = sizeof(*record) + roundup(trailing_bytes, sizeof(uint64_t));
	record->pid = thread->pid;
	record->tid = thread->tid;
	record->cpu = thread->cpu;

	step_emit_lost(flags);
	if (step_tracer.lost || !send_record(record, flags))
		step_tracer.lost++;
}

/* @head has the type, the ip and what goes with the type. */
void step_emit(struct step_thread *thread, const struct rawpmu_record *head)
{
	struct rawpmu_snapshot out = { .record = *head };

	if (step_keeps_stacks())
		step_stack_copy(thread, &out);
	else
		copy_history(&out, &thread->history);
	/* An exit follows its entry with no user code between. After a gap there is still the ip. */
	if ((out.record.fresh || out.record.flags & RAWPMU_FLAG_GAP) &&
	    head->type != RAWPMU_RECORD_EXIT)
		out.record.flags |= step_maps_before_record(thread);
	thread->history.fresh = 0;
	emit(thread, &out.record, out.record.nr_branches * sizeof(*out.branches));
}

void step_emit_map(struct step_thread *thread, const struct rawpmu_map *map, const char *name,
		   uint16_t flags)
{
	union step_record out;

	memset(&out, 0, sizeof(out));
	out.record.type = RAWPMU_RECORD_MAP;
	out.record.flags = flags;
	out.record.map = *map;
	snprintf(out.name, sizeof(out.name), "%s", name);
	emit(thread, &out.record, strlen(out.name) + 1);
}
