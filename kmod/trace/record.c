// SPDX-License-Identifier: GPL-2.0
/* Assembling records, and handing them to the queue. */
#include <linux/smp.h>

#include "count/thread.h"
#include "identity.h"
#include "record.h"

/* Branches follow the fixed part, so it cannot grow. New data goes in a struct rawpmu_payload. */
static_assert(sizeof(struct rawpmu_record) == 112);

size_t rawpmu_record_size(const struct rawpmu_history_shape *shape, unsigned int nr_branches)
{
	return sizeof(struct rawpmu_record) + nr_branches * sizeof(struct rawpmu_branch) +
	       (shape->timed ? ALIGN(nr_branches * sizeof(struct rawpmu_timing), 8) : 0);
}

/**
 * struct payloads - those of one record
 * @identity: the thread's identity comes first
 * @args: the others, ready to copy
 * @args_size: their size
 * @may_allocate: if the record needs a long slot, it is not dropped but tried again
 * @needs_slot: set in that case
 */
struct payloads {
	bool identity;
	const void *args;
	size_t args_size;
	bool may_allocate;
	bool needs_slot;
};

static size_t size_of_payloads(const struct payloads *payloads)
{
	return (payloads->identity ? RAWPMU_IDENTITY_SIZE : 0) + payloads->args_size;
}

/* Writes all that follows the fixed part of @record. @payloads is NULL if it has none. */
static __always_inline void write_rest(const struct rawpmu_traced *traced,
				       const struct rawpmu_record *record,
				       const struct payloads *payloads, struct rawpmu_record *out)
{
	rawpmu_record_write_branches(out + 1, record, &traced->history);
	if (payloads) {
		void *args = (void *)out + record->size - record->nr_counts * sizeof(u64) -
			     payloads->args_size;

		if (payloads->identity)
			rawpmu_identity_write(traced, args - RAWPMU_IDENTITY_SIZE);
		if (payloads->args_size)
			memcpy(args, payloads->args, payloads->args_size);
	}
	if (unlikely(record->nr_counts))
		rawpmu_counted_write(traced->counts, (void *)out + record->size);
}

static void finish_last(struct rawpmu_slots *slots, const struct rawpmu_record *record,
			struct rawpmu_record *out)
{
	const struct payloads payloads = { .identity = record->flags & RAWPMU_FLAG_PAYLOAD };

	write_rest(container_of(slots, struct rawpmu_traced, writer.slots), record, &payloads, out);
}

const struct rawpmu_slots_ops rawpmu_record_slots_ops = {
	.get = rawpmu_writer_get,
	.put = rawpmu_writer_put,
	.finish_last = finish_last,
};

/* For a record that does not fit in the ring. False if it got no slot. */
static noinline bool put_in_slot(struct rawpmu_traced *traced, const struct rawpmu_record *record,
				 struct payloads *payloads)
{
	struct rawpmu_writer *writer = &traced->writer;
	struct rawpmu_record *out = NULL;

	/* Without the wait, nothing would bound the memory that ended threads hold. */
	if (rawpmu_writer_waits(writer)) {
		if (payloads && payloads->may_allocate &&
		    rawpmu_queue_needs_long_slot(writer->queue, record)) {
			payloads->needs_slot = true;
			return false;
		}
		out = rawpmu_queue_take_slot(writer->queue, &writer->slots, record);
	}
	if (!out) {
		rawpmu_queue_drop(writer->queue);
		return false;
	}
	*out = *record;
	if (record->type != RAWPMU_RECORD_END)
		write_rest(traced, record, payloads, out);
	return true;
}

static __always_inline void unlock(const struct rawpmu_traced *traced, struct rawpmu_queue *queue)
{
	if (unlikely(rawpmu_queue_unlock(queue)))
		rawpmu_context_wake(traced->writer.thread->ctx);
}

/* Whether the ring's latest record is the thread's previous one, and has the same branches. */
static __always_inline bool repeats_history(const struct rawpmu_traced *traced,
					    const struct rawpmu_queue *queue,
					    const struct rawpmu_record *record)
{
	return !record->fresh && traced->trace->config.flags & RAWPMU_TRACE_REPEATS &&
	       traced->next_seq == queue->sent && record->nr_branches && !record->nr_counts;
}

/* False if it is neither in the ring nor in a slot. */
static __always_inline bool send(struct rawpmu_traced *traced, struct rawpmu_queue *queue,
				 struct rawpmu_record *record, struct payloads *payloads)
{
	struct rawpmu_record *out;

	rawpmu_queue_lock(queue);
	record->time_ns = rawpmu_queue_now_ns(queue);
	/* Under the lock, so that no MAP record can come between the check and this record. */
	if (unlikely(!rawpmu_maps_unchanged(&traced->maps)) && traced->maps.space)
		record->flags |= rawpmu_maps_flags(&traced->maps, &traced->history, record,
						   traced->in_syscall);

	out = rawpmu_queue_reserve(queue, record->size);
	if (unlikely(!out)) {
		bool kept = put_in_slot(traced, record, payloads);

		unlock(traced, queue);
		return kept;
	}
	*out = *record;
	if (!payloads && repeats_history(traced, queue, record)) {
		out->size = sizeof(*out);
		out->nr_branches = 0;
		out->flags = record->flags | RAWPMU_FLAG_REPEATS;
		rawpmu_queue_commit(queue, out, sizeof(*out));
	} else {
		write_rest(traced, record, payloads, out);
		rawpmu_queue_commit(queue, out, record->size);
		traced->next_seq = queue->sent;
	}
	unlock(traced, queue);
	return true;
}

/* An EXIT that only brings late arguments. The next record makes up for it, so a reader may drop it. */
static bool is_aside(const struct rawpmu_traced *traced, const struct rawpmu_record *record)
{
	return record->type == RAWPMU_RECORD_EXIT &&
	       traced->trace->config.flags & RAWPMU_TRACE_NO_EXIT;
}

/* It is inlined twice, so that records without payloads pay nothing for them. False if unsent. */
static __always_inline bool emit(struct rawpmu_traced *traced, struct rawpmu_record *record,
				 struct payloads *payloads)
{
	bool aside = payloads && is_aside(traced, record);
	const struct rawpmu_thread *thread = traced->writer.thread;
	struct rawpmu_trace *trace = traced->trace;

	if (unlikely(trace->config.flags & RAWPMU_TRACE_NO_RING || thread->attachment.awaits_exec))
		return false;

	rawpmu_history_describe(&traced->history, &trace->mode.shape, traced->reported, record);
	record->size = rawpmu_record_size(&trace->mode.shape, record->nr_branches);
	if (payloads && size_of_payloads(payloads)) {
		record->flags |= RAWPMU_FLAG_PAYLOAD;
		record->size += size_of_payloads(payloads);
	}
	record->pid = thread->pid;
	record->tid = thread->tid;
	record->cpu = raw_smp_processor_id();
	if (aside)
		record->nr_counts = 0;
	else if (unlikely(traced->counts))
		rawpmu_counted_describe(traced->counts, record);

	/* After a drop, the next record still counts from the last one sent. */
	if (unlikely(!send(traced, &trace->queue, record, payloads)))
		return false;
	if (aside)
		return true;
	WRITE_ONCE(traced->reported, traced->history.total);
	/* An END that is in a slot gets its counts only when it moves to the ring. */
	if (unlikely(traced->counts) && record->type != RAWPMU_RECORD_END)
		rawpmu_counted_reported(traced->counts);
	return true;
}

void rawpmu_record_emit_plain(struct rawpmu_traced *traced, struct rawpmu_record *record)
{
	emit(traced, record, NULL);
}

static noinline bool emit_payloads(struct rawpmu_traced *traced, struct rawpmu_record *record,
				   struct payloads *payloads)
{
	return emit(traced, record, payloads);
}

/* Nothing can be allocated under the queue's lock, and the ring may have room again by now. */
static noinline bool emit_with_long_slot(struct rawpmu_traced *traced, struct rawpmu_record *record,
					 struct payloads *payloads)
{
	struct rawpmu_writer *writer = &traced->writer;
	bool sent;

	rawpmu_queue_alloc_long_slot(writer->queue, &writer->slots, record->size);
	payloads->may_allocate = false;
	sent = emit_payloads(traced, record, payloads);
	rawpmu_slots_free_long(&writer->slots);
	return sent;
}

void rawpmu_record_emit_with(struct rawpmu_traced *traced, struct rawpmu_record *record,
			     const void *args, size_t args_size)
{
	struct payloads payloads = {
		.args = args,
		.args_size = args_size,
		/* An EXEC is made under a lock, so it has had its slot allocated. */
		.may_allocate = !RAWPMU_KEEPS_LONG_SLOTS && record->type != RAWPMU_RECORD_EXEC,
	};

	if (unlikely(rawpmu_identity_changed(traced)) && !is_aside(traced, record)) {
		rawpmu_identity_update(traced);
		payloads.identity = traced->trace->config.flags & RAWPMU_TRACE_IDENTITY;
	}
	if (likely(emit_payloads(traced, record, &payloads)) ||
	    (payloads.needs_slot && emit_with_long_slot(traced, record, &payloads)))
		return;
	if (payloads.identity)
		rawpmu_identity_forget(traced);
}
