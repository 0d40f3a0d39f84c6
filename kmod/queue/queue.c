// SPDX-License-Identifier: GPL-2.0
/*
 * Delivering every record, in order, from probes that cannot wait.
 *
 * A record that does not fit in the ring goes to one of its thread's slots, and
 * so do all later ones until the reader has moved it on. The thread then waits
 * in task work before it runs user code again.
 */
#include <linux/ktime.h>
#include <linux/slab.h>

#include "core/clock.h"
#include "count/count.h"
#include "task/task_work.h"
#include "trace/record.h"
#include "trace/trace.h"

/*
 * The most between two waits are enter, fork or exec, and exit. A signal has them
 * to itself, since get_signal() runs task work before it takes one.
 */
#define FULL_SLOTS	3
/* END can come at any time. Nothing changes after it, so its slot holds no history. */
#define END_INDEX	FULL_SLOTS
#define END_SLOT_SIZE	(sizeof(struct rawpmu_slot) + sizeof(struct rawpmu_record))
/* In slots_used, after the slots' own bits. */
#define PARCEL_INDEX	(END_INDEX + 1)

int rawpmu_queue_init(struct rawpmu_call *call, struct rawpmu_queue *queue,
		      const struct rawpmu_trace_config *config, size_t largest_record)
{
	raw_spin_lock_init(&queue->lock);
	queue->last = &queue->first;
	INIT_LIST_HEAD(&queue->delivered);
	queue->clock_offset_ns = rawpmu_clock_offset_ns();
	queue->wakeup_bytes = config->wakeup_bytes;
	if (!(config->flags & RAWPMU_TRACE_DROP))
		queue->slot_size = sizeof(struct rawpmu_slot) + largest_record;
	return rawpmu_ring_alloc(call, &queue->ring, config->ring_size);
}

void rawpmu_queue_widen(struct rawpmu_queue *queue, int bytes)
{
	if (queue->slot_size)
		queue->slot_size += bytes;
}

size_t rawpmu_queue_slots_size(const struct rawpmu_queue *queue)
{
	return queue->slot_size ? (size_t)FULL_SLOTS * queue->slot_size + END_SLOT_SIZE : 0;
}

static u64 now_ns(const struct rawpmu_queue *queue)
{
	return ktime_get_mono_fast_ns() + queue->clock_offset_ns;
}

static void append_slot(struct rawpmu_queue *queue, struct rawpmu_slot *slot,
			struct rawpmu_thread *thread, unsigned int index)
{
	if (thread) {
		WRITE_ONCE(thread->slots_used, thread->slots_used | BIT(index));
		refcount_inc(&thread->ref);
	}
	slot->thread = thread;
	slot->next = NULL;
	*queue->last = slot;
	queue->last = &slot->next;
}

static struct rawpmu_record *take_slot(struct rawpmu_queue *queue, struct rawpmu_thread *thread,
				       bool end)
{
	unsigned int index = end ? END_INDEX : ffz(thread->slots_used);
	struct rawpmu_slot *slot;

	/* Without the wait, nothing would bound the memory that dead threads hold. */
	if ((!end && index >= FULL_SLOTS) || !rawpmu_work_waits(thread))
		return NULL;

	slot = (void *)thread->slots + (size_t)index * queue->slot_size;
	append_slot(queue, slot, thread, index);
	return (void *)slot->record;
}

static const struct rawpmu_record *record_in(const struct rawpmu_slot *slot)
{
	return (const void *)slot->record;
}

static struct rawpmu_parcel *parcel_of(struct rawpmu_slot *slot)
{
	if (record_in(slot)->type != RAWPMU_RECORD_MAP)
		return NULL;
	return container_of(slot, struct rawpmu_parcel, slot);
}

static void release_first_slot(struct rawpmu_queue *queue)
{
	struct rawpmu_slot *slot = queue->first;
	struct rawpmu_parcel *parcel = parcel_of(slot);
	struct rawpmu_thread *thread = slot->thread;
	unsigned int index;

	queue->first = slot->next;
	if (!queue->first)
		queue->last = &queue->first;
	if (slot == queue->before_lost)
		queue->before_lost = NULL;
	if (parcel)
		list_add_tail(&parcel->node, &queue->delivered);
	if (!thread)
		return;

	index = parcel ? PARCEL_INDEX : ((u8 *)slot - thread->slots) / queue->slot_size;
	WRITE_ONCE(thread->slots_used, thread->slots_used & ~BIT(index));
	if (!thread->slots_used)
		rcuwait_wake_up(&thread->wait);
	rawpmu_thread_put(thread);
}

void rawpmu_parcel_free(struct rawpmu_parcel *parcel)
{
	if (parcel && parcel->path.dentry)
		path_put(&parcel->path);
	kfree(parcel);
}

void rawpmu_parcels_free(struct list_head *parcels)
{
	struct rawpmu_parcel *parcel, *next;

	list_for_each_entry_safe(parcel, next, parcels, node) {
		rawpmu_parcel_free(parcel);
		cond_resched();
	}
}

/* Moves some parcels that the reader has passed to @consumed: more than a call can add. */
static void collect_consumed(struct rawpmu_queue *queue, struct list_head *consumed)
{
	u64 used = rawpmu_ring_used(&queue->ring);
	struct rawpmu_parcel *parcel, *next;
	int budget = 256;

	list_for_each_entry_safe(parcel, next, &queue->delivered, node) {
		if (queue->ring.head - parcel->ring_end < used || !budget--)
			break;
		list_move_tail(&parcel->node, consumed);
	}
}

void rawpmu_queue_destroy(struct rawpmu_queue *queue)
{
	while (queue->first) {
		release_first_slot(queue);
		cond_resched();
	}
	rawpmu_parcels_free(&queue->delivered);
	rawpmu_ring_free(&queue->ring);
}

/* Numbers the record that is being written at @out, and shows it to the reader. */
static void publish(struct rawpmu_queue *queue, struct rawpmu_record *out, size_t size)
{
	out->seq = queue->sent++;
	rawpmu_ring_advance(&queue->ring, size);
}

/* One LOST record, in the place of the first, counts the drops until it is sent. */
static void count_drop(struct rawpmu_queue *queue)
{
	if (queue->lost++ != queue->lost_told)
		return;
	queue->lost_time_ns = now_ns(queue);
	if (queue->first)
		queue->before_lost = container_of(queue->last, struct rawpmu_slot, next);
}

/* False if a LOST record is due but does not fit, so that no later one may go ahead. */
static bool tell_lost(struct rawpmu_queue *queue)
{
	struct rawpmu_record *out;

	if (queue->lost == queue->lost_told || queue->before_lost)
		return true;
	out = rawpmu_ring_next(&queue->ring, sizeof(*out));
	if (!out)
		return false;

	memset(out, 0, sizeof(*out));
	out->size = sizeof(*out);
	out->type = RAWPMU_RECORD_LOST;
	out->time_ns = queue->lost_time_ns;
	out->lost.count = queue->lost - queue->lost_told;
	queue->lost_told = queue->lost;
	publish(queue, out, sizeof(*out));
	return true;
}

static __always_inline void write_record(struct rawpmu_record *out,
					 const struct rawpmu_record *record,
					 const struct rawpmu_thread *thread)
{
	*out = *record;
	rawpmu_record_write_branches(out + 1, record, &thread->history);
	if (unlikely(record->nr_counts))
		rawpmu_count_write(thread, (void *)out + record->size);
}

static noinline bool hold_back(struct rawpmu_queue *queue, struct rawpmu_thread *thread,
			       const struct rawpmu_record *record)
{
	bool end = record->type == RAWPMU_RECORD_END;
	struct rawpmu_record *out = take_slot(queue, thread, end);

	if (!out)
		count_drop(queue);
	else if (end)
		*out = *record;
	else
		write_record(out, record, thread);
	return out;
}

bool rawpmu_queue_put(struct rawpmu_queue *queue, struct rawpmu_thread *thread,
		      struct rawpmu_record *record)
{
	struct rawpmu_record *out = NULL;
	u64 used, old_head;
	bool kept = true, wake;

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&queue->lock);
	old_head = queue->ring.head;
	used = rawpmu_ring_used(&queue->ring);

	/* Under the lock, so that time rises with seq. */
	record->time_ns = now_ns(queue);
	/* And so that no MAP record can come between the check and this record. */
	if (unlikely(!rawpmu_maps_unchanged(&thread->remap)) && thread->remap.space)
		record->flags |= rawpmu_maps_flags(thread, record);
	if (!queue->first && (likely(queue->lost == queue->lost_told) || tell_lost(queue)))
		out = rawpmu_ring_next(&queue->ring, record->size);
	if (likely(out)) {
		write_record(out, record, thread);
		publish(queue, out, record->size);
	} else {
		kept = hold_back(queue, thread, record);
	}

	/* A reader sleeps only on an empty ring, so it passes this mark afterwards. */
	wake = used <= queue->wakeup_bytes &&
	       used + queue->ring.head - old_head > queue->wakeup_bytes;
	raw_spin_unlock(&queue->lock);

	if (wake)
		rawpmu_context_wake(thread->ctx);
	return kept;
}

static bool move_first_slot(struct rawpmu_queue *queue)
{
	struct rawpmu_parcel *parcel;
	struct rawpmu_record *out;
	size_t size;

	if (!tell_lost(queue) || !queue->first)
		return false;
	size = record_in(queue->first)->size;
	out = rawpmu_ring_next(&queue->ring, size);
	if (!out)
		return false;

	if (record_in(queue->first)->type == RAWPMU_RECORD_END)
		write_record(out, record_in(queue->first), queue->first->thread);
	else
		memcpy((void *)out, queue->first->record, size);
	parcel = parcel_of(queue->first);
	if (parcel) {
		parcel->ring_end = queue->ring.head + size;
		out->map.file_id = parcel->path.dentry ? parcel->ring_end : 0;
	}
	publish(queue, out, size);
	release_first_slot(queue);
	return true;
}

static bool add_parcel(struct rawpmu_queue *queue, struct rawpmu_thread *thread,
		       struct rawpmu_parcel *parcel, bool keep)
{
	struct rawpmu_record *record = (void *)parcel->slot.record;
	bool fits = !queue->first && tell_lost(queue) &&
		    rawpmu_ring_next(&queue->ring, record->size);

	if (!fits && !keep)
		return false;
	record->time_ns = now_ns(queue);
	append_slot(queue, &parcel->slot, thread, PARCEL_INDEX);
	if (fits)
		move_first_slot(queue);
	return true;
}

void rawpmu_queue_put_parcel(struct rawpmu_context *ctx, struct rawpmu_thread *thread,
			     struct rawpmu_parcel *parcel, bool keep, struct list_head *consumed)
{
	struct rawpmu_queue *queue = &ctx->trace->queue;

	raw_spin_lock_irq(&queue->lock);
	/* A thread's END takes this lock, and comes before the queue is destroyed. */
	if (!thread || !READ_ONCE(thread->unlinked)) {
		if (parcel && add_parcel(queue, thread, parcel, keep))
			parcel = NULL;
		else
			count_drop(queue);
		collect_consumed(queue, consumed);
	}
	raw_spin_unlock_irq(&queue->lock);

	wake_up_interruptible_all(&ctx->readers);
	/* The mapping still holds its file. */
	rawpmu_parcel_free(parcel);
}

struct rawpmu_parcel *rawpmu_queue_take_parcel(struct rawpmu_queue *queue, u64 file_id)
{
	struct rawpmu_parcel *parcel;
	bool more;

	do {
		LIST_HEAD(consumed);

		raw_spin_lock_irq(&queue->lock);
		collect_consumed(queue, &consumed);
		parcel = list_first_entry_or_null(&queue->delivered, struct rawpmu_parcel, node);
		if (parcel && parcel->ring_end == file_id)
			list_del(&parcel->node);
		else
			parcel = NULL;
		raw_spin_unlock_irq(&queue->lock);

		more = !parcel && !list_empty(&consumed);
		rawpmu_parcels_free(&consumed);
	} while (more);
	return parcel;
}

void rawpmu_queue_return_parcel(struct rawpmu_queue *queue, struct rawpmu_parcel *parcel)
{
	raw_spin_lock_irq(&queue->lock);
	list_add(&parcel->node, &queue->delivered);
	raw_spin_unlock_irq(&queue->lock);
}

__poll_t rawpmu_queue_poll(struct rawpmu_queue *queue)
{
	LIST_HEAD(consumed);
	bool more;
	u64 used;

	/* A record at a time, to keep interrupts off only briefly. */
	do {
		raw_spin_lock_irq(&queue->lock);
		collect_consumed(queue, &consumed);
		more = move_first_slot(queue);
		used = rawpmu_ring_used(&queue->ring);
		/* The reader may have just made the room that the move lacked. */
		if (!used && (queue->first || queue->lost != queue->lost_told))
			more = true;
		raw_spin_unlock_irq(&queue->lock);
	} while (more && !need_resched());
	rawpmu_parcels_free(&consumed);

	if (used > queue->ring.size)
		return EPOLLERR;
	return used || more ? EPOLLIN | EPOLLRDNORM : 0;
}
