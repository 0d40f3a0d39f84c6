// SPDX-License-Identifier: GPL-2.0
/*
 * Delivering every record, in order, from probes that cannot wait.
 *
 * A record that does not fit in the ring goes to one of its thread's slots, and
 * so do all later ones until the reader has moved it on. The thread then waits
 * in task work before it runs user code again.
 */
#include <linux/ktime.h>

#include "queue.h"
#include "record.h"
#include "work.h"

/* The most between two waits: enter, fork or exec, exit, signal and end. */
#define SLOTS_PER_THREAD	5

struct rawpmu_slot {
	struct rawpmu_slot *next;
	struct rawpmu_thread *thread;
	u8 record[];
};

int rawpmu_queue_init(struct rawpmu_call *call, struct rawpmu_queue *queue,
		      const struct rawpmu_trace_config *config, size_t largest_record)
{
	raw_spin_lock_init(&queue->lock);
	queue->last = &queue->first;
	queue->wakeup_bytes = config->wakeup_bytes;
	if (!(config->flags & RAWPMU_TRACE_DROP))
		queue->slot_size = sizeof(struct rawpmu_slot) + largest_record;
	return rawpmu_ring_alloc(call, &queue->ring, config->ring_size);
}

size_t rawpmu_queue_slots_size(const struct rawpmu_queue *queue)
{
	return (size_t)SLOTS_PER_THREAD * queue->slot_size;
}

static struct rawpmu_record *take_slot(struct rawpmu_queue *queue, struct rawpmu_thread *thread)
{
	unsigned int index = ffz(thread->slots_used);
	struct rawpmu_slot *slot;

	/* Without the wait, nothing would bound the memory that dead threads hold. */
	if (index >= SLOTS_PER_THREAD || !rawpmu_work_waits(thread))
		return NULL;

	WRITE_ONCE(thread->slots_used, thread->slots_used | BIT(index));
	refcount_inc(&thread->ref);
	slot = (void *)thread->slots + (size_t)index * queue->slot_size;
	slot->thread = thread;
	slot->next = NULL;
	*queue->last = slot;
	queue->last = &slot->next;
	return (void *)slot->record;
}

static void release_first_slot(struct rawpmu_queue *queue)
{
	struct rawpmu_slot *slot = queue->first;
	struct rawpmu_thread *thread = slot->thread;
	unsigned int index = ((u8 *)slot - thread->slots) / queue->slot_size;

	queue->first = slot->next;
	if (!queue->first)
		queue->last = &queue->first;

	WRITE_ONCE(thread->slots_used, thread->slots_used & ~BIT(index));
	if (!thread->slots_used)
		rcuwait_wake_up(&thread->wait);
	rawpmu_thread_put(thread);
}

void rawpmu_queue_destroy(struct rawpmu_queue *queue)
{
	while (queue->first) {
		release_first_slot(queue);
		cond_resched();
	}
	rawpmu_ring_free(&queue->ring);
}

/* Numbers the record that is being written at @out, and shows it to the reader. */
static void publish(struct rawpmu_queue *queue, struct rawpmu_record *out, size_t size)
{
	out->seq = queue->sent++;
	rawpmu_ring_advance(&queue->ring, size);
}

/* False if drops are still to be told, so that no later record may go ahead. */
static bool tell_lost(struct rawpmu_queue *queue)
{
	struct rawpmu_record *out;

	if (queue->lost == queue->lost_told)
		return true;
	out = rawpmu_ring_next(&queue->ring, sizeof(*out));
	if (!out)
		return false;

	memset(out, 0, sizeof(*out));
	out->size = sizeof(*out);
	out->type = RAWPMU_RECORD_LOST;
	out->time_ns = ktime_get_mono_fast_ns();
	out->lost.count = queue->lost - queue->lost_told;
	queue->lost_told = queue->lost;
	publish(queue, out, sizeof(*out));
	return true;
}

bool rawpmu_queue_put(struct rawpmu_queue *queue, struct rawpmu_thread *thread,
		      struct rawpmu_record *record)
{
	struct rawpmu_record *in_ring = NULL, *out;
	unsigned long flags;
	u64 used, old_head;
	bool wake;

	raw_spin_lock_irqsave(&queue->lock, flags);
	old_head = queue->ring.head;
	used = rawpmu_ring_used(&queue->ring);

	if (!queue->first && tell_lost(queue))
		in_ring = rawpmu_ring_next(&queue->ring, record->size);
	out = in_ring ?: take_slot(queue, thread);
	if (out) {
		/* Under the lock, so that time rises with seq. */
		record->time_ns = ktime_get_mono_fast_ns();
		*out = *record;
		rawpmu_record_write_branches(out + 1, record, &thread->history);
	} else {
		queue->lost++;
	}
	if (in_ring)
		publish(queue, in_ring, record->size);

	/* A reader sleeps only on an empty ring, so it passes this mark afterwards. */
	wake = used <= queue->wakeup_bytes &&
	       used + queue->ring.head - old_head > queue->wakeup_bytes;
	raw_spin_unlock_irqrestore(&queue->lock, flags);

	if (wake)
		rawpmu_context_wake(thread->ctx);
	return out;
}

static bool move_first_slot(struct rawpmu_queue *queue)
{
	const struct rawpmu_record *record;
	void *out;

	if (!tell_lost(queue) || !queue->first)
		return false;
	record = (void *)queue->first->record;
	out = rawpmu_ring_next(&queue->ring, record->size);
	if (!out)
		return false;

	memcpy(out, queue->first->record, record->size);
	publish(queue, out, record->size);
	release_first_slot(queue);
	return true;
}

__poll_t rawpmu_queue_poll(struct rawpmu_queue *queue)
{
	bool moved;
	u64 used;

	/* A record at a time, to keep interrupts off only briefly. */
	do {
		raw_spin_lock_irq(&queue->lock);
		moved = move_first_slot(queue);
		used = rawpmu_ring_used(&queue->ring);
		/* The reader may have just made the room that the move lacked. */
		if (!used && (queue->first || queue->lost != queue->lost_told))
			moved = true;
		raw_spin_unlock_irq(&queue->lock);
	} while (moved && !need_resched());

	if (used > queue->ring.size)
		return EPOLLERR;
	return used || moved ? EPOLLIN | EPOLLRDNORM : 0;
}
