// SPDX-License-Identifier: GPL-2.0
/* The records that did not fit in the ring, and the MAP records whose files can still be opened. */
#include <linux/fs_struct.h>
#include <linux/slab.h>

#include "core/clock.h"
#include "queue.h"

/* A thread's last record can come at any time, so it has a short slot after the others. */
#define LAST_SLOT_SIZE	(sizeof(struct rawpmu_slot) + sizeof(struct rawpmu_record))

/* The MAP records that are kept for a reader fill at most this many rings. */
#define MAX_KEPT_RINGS	4

/* More MAP records than one call adds, but few enough to keep interrupts off only briefly. */
#define MAX_COLLECTED	256

struct rawpmu_spare_slots {
	struct rcu_head rcu;
	u8 memory[];
};

struct rawpmu_long_slot {
	struct rcu_head rcu;
	struct rawpmu_slot slot;
};

int rawpmu_queue_init(struct rawpmu_request *req, struct rawpmu_queue *queue,
		      const struct rawpmu_trace_config *config, const struct rawpmu_slots_ops *ops)
{
	raw_spin_lock_init(&queue->lock);
	queue->last = &queue->first;
	INIT_LIST_HEAD(&queue->delivered);
	queue->reader_root = READ_ONCE(current->fs->root.mnt);
	queue->ops = ops;
	queue->clock_offset_ns = rawpmu_clock_offset_ns();
	queue->wakeup_bytes = config->wakeup_bytes;
	queue->lazy_maps = config->flags & RAWPMU_TRACE_LAZY_MAPS;
	return rawpmu_ring_alloc(req, &queue->ring, config->ring_size);
}

void rawpmu_queue_set_slot_size(struct rawpmu_queue *queue, size_t size, size_t extra)
{
	queue->slot_size = sizeof(struct rawpmu_slot) + size;
	queue->long_slot_size = extra ? sizeof(struct rawpmu_long_slot) + size + extra : 0;
}

size_t rawpmu_queue_slots_size(const struct rawpmu_queue *queue)
{
	return queue->slot_size ? (size_t)RAWPMU_OWN_SLOTS * queue->slot_size + LAST_SLOT_SIZE : 0;
}

bool rawpmu_queue_add_spare_slots(const struct rawpmu_queue *queue, struct rawpmu_slots *slots)
{
	size_t size = struct_size(slots->spare, memory, RAWPMU_SPARE_SLOTS * queue->slot_size);

	if (!slots->spare)
		WRITE_ONCE(slots->spare, kvmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN));
	return slots->spare;
}

static void free_spare_slots(struct rcu_head *rcu)
{
	kvfree(container_of(rcu, struct rawpmu_spare_slots, rcu));
}

static void free_long_slot(struct rcu_head *rcu)
{
	kfree(container_of(rcu, struct rawpmu_long_slot, rcu));
}

/* Under the queue's lock. The slot is freed if the writer has enough. */
static void give_long_slot(struct rawpmu_slots *slots, struct rawpmu_long_slot *slot)
{
	int i;

	for (i = 0; i < RAWPMU_LONG_SLOTS; i++) {
		if (RAWPMU_KEEPS_LONG_SLOTS && !slots->long_slots[i]) {
			WRITE_ONCE(slots->long_slots[i], slot);
			return;
		}
	}
	call_rcu(&slot->rcu, free_long_slot);
}

void rawpmu_queue_add_long_slots(struct rawpmu_queue *queue, struct rawpmu_slots *slots)
{
	struct rawpmu_long_slot *slot;
	int i;

	if (!RAWPMU_KEEPS_LONG_SLOTS || !queue->long_slot_size)
		return;
	for (i = 0; i < RAWPMU_LONG_SLOTS; i++) {
		if (READ_ONCE(slots->long_slots[i]))
			continue;
		slot = kmalloc(queue->long_slot_size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
		if (!slot)
			return;
		raw_spin_lock_irq(&queue->lock);
		give_long_slot(slots, slot);
		raw_spin_unlock_irq(&queue->lock);
	}
}

void rawpmu_queue_alloc_long_slot(const struct rawpmu_queue *queue, struct rawpmu_slots *slots,
				  size_t size)
{
	if (RAWPMU_KEEPS_LONG_SLOTS || !queue->long_slot_size)
		return;
	rawpmu_slots_free_long(slots);
	size = size ? sizeof(struct rawpmu_long_slot) + size : queue->long_slot_size;
	slots->long_slots[0] = kmalloc(size, GFP_ATOMIC | __GFP_ACCOUNT | __GFP_NOWARN);
}

void rawpmu_slots_free_long(struct rawpmu_slots *slots)
{
	int i;

	for (i = 0; i < RAWPMU_LONG_SLOTS; i++) {
		if (slots->long_slots[i])
			call_rcu(&slots->long_slots[i]->rcu, free_long_slot);
		slots->long_slots[i] = NULL;
	}
}

void rawpmu_slots_release(struct rawpmu_slots *slots)
{
	/* The caller may hold a raw lock, under which nothing can be freed. */
	if (slots->spare)
		call_rcu(&slots->spare->rcu, free_spare_slots);
	rawpmu_slots_free_long(slots);
}

static void append_slot(struct rawpmu_queue *queue, struct rawpmu_slot *slot,
			struct rawpmu_slots *owner, u64 bit)
{
	if (owner) {
		WRITE_ONCE(owner->taken, owner->taken | bit);
		WRITE_ONCE(owner->used, owner->used + 1);
		queue->ops->get(owner);
	}
	slot->owner = owner;
	slot->bit = bit;
	slot->next = NULL;
	*queue->last = slot;
	queue->last = &slot->next;
}

static struct rawpmu_record *take_long_slot(struct rawpmu_queue *queue, struct rawpmu_slots *slots)
{
	int i;

	for (i = 0; i < RAWPMU_LONG_SLOTS; i++) {
		struct rawpmu_long_slot *taken = slots->long_slots[i];

		if (!taken)
			continue;
		WRITE_ONCE(slots->long_slots[i], NULL);
		append_slot(queue, &taken->slot, slots, 0);
		return (void *)taken->slot.record;
	}
	return NULL;
}

struct rawpmu_record *rawpmu_queue_take_slot(struct rawpmu_queue *queue, struct rawpmu_slots *slots,
					     const struct rawpmu_record *record)
{
	bool last = record->type == RAWPMU_RECORD_END;
	struct rawpmu_spare_slots *spare = READ_ONCE(slots->spare);
	u64 free = ~slots->taken & (spare ? U64_MAX : BIT_ULL(RAWPMU_OWN_SLOTS) - 1);
	struct rawpmu_slot *slot;
	size_t index;

	if (rawpmu_queue_needs_long_slot(queue, record))
		return take_long_slot(queue, slots);
	if (!last && !free)
		return NULL;
	index = last ? RAWPMU_OWN_SLOTS : __ffs64(free);
	if (!last && spare && index >= RAWPMU_OWN_SLOTS)
		slot = (void *)spare->memory + (index - RAWPMU_OWN_SLOTS) * queue->slot_size;
	else
		slot = slots->memory + index * queue->slot_size;
	append_slot(queue, slot, slots, last ? 0 : BIT_ULL(index));
	return (void *)slot->record;
}

static const struct rawpmu_record *record_in(const struct rawpmu_slot *slot)
{
	return (const void *)slot->record;
}

static struct rawpmu_map_record *map_record_in(struct rawpmu_slot *slot)
{
	if (record_in(slot)->type != RAWPMU_RECORD_MAP)
		return NULL;
	return container_of(slot, struct rawpmu_map_record, slot);
}

static void release_first_slot(struct rawpmu_queue *queue)
{
	struct rawpmu_slot *slot = queue->first;
	struct rawpmu_map_record *map = map_record_in(slot);
	struct rawpmu_slots *owner = slot->owner;

	queue->first = slot->next;
	if (!queue->first)
		queue->last = &queue->first;
	if (slot == queue->before_lost)
		queue->before_lost = NULL;
	if (map) {
		list_add_tail(&map->node, &queue->delivered);
		queue->delivered_bytes += record_in(slot)->size;
	}
	if (owner) {
		WRITE_ONCE(owner->taken, owner->taken & ~slot->bit);
		if (!map && rawpmu_queue_needs_long_slot(queue, record_in(slot)))
			give_long_slot(owner, container_of(slot, struct rawpmu_long_slot, slot));
		WRITE_ONCE(owner->used, owner->used - 1);
		queue->ops->put(owner);
	}
}

void rawpmu_map_record_free(struct rawpmu_map_record *map)
{
	if (map && map->path.dentry) {
		path_put(&map->path);
		rawpmu_mount_put(map->mount);
	}
	kfree(map);
}

void rawpmu_map_records_free(struct list_head *maps)
{
	struct rawpmu_map_record *map, *next;

	list_for_each_entry_safe(map, next, maps, node) {
		rawpmu_map_record_free(map);
		cond_resched();
	}
}

/* Moves MAP records that the reader has passed, and does not keep, to @consumed. */
static void collect_consumed(struct rawpmu_queue *queue, struct list_head *consumed)
{
	u64 used = rawpmu_ring_used(&queue->ring);
	u64 keep = READ_ONCE(queue->ring.header->keep_file_id);
	struct rawpmu_map_record *map, *next;
	int budget = MAX_COLLECTED;

	list_for_each_entry_safe(map, next, &queue->delivered, node) {
		if (queue->ring.head - map->ring_end < used || !budget--)
			break;
		if (keep && map->ring_end >= keep &&
		    queue->delivered_bytes <= (size_t)MAX_KEPT_RINGS * queue->ring.size)
			break;
		list_move_tail(&map->node, consumed);
		queue->delivered_bytes -= record_in(&map->slot)->size;
	}
}

void rawpmu_queue_destroy(struct rawpmu_queue *queue)
{
	while (queue->first) {
		/* A writer's task work may still be adding long slots. */
		raw_spin_lock_irq(&queue->lock);
		release_first_slot(queue);
		raw_spin_unlock_irq(&queue->lock);
		cond_resched();
	}
	rawpmu_map_records_free(&queue->delivered);
	rawpmu_ring_free(&queue->ring);
}

/* A LOST record takes the place of the first dropped one, and counts more until it is sent. */
void rawpmu_queue_drop(struct rawpmu_queue *queue)
{
	if (queue->lost++ != queue->lost_reported)
		return;
	queue->lost_time_ns = rawpmu_queue_now_ns(queue);
	if (queue->first)
		queue->before_lost = container_of(queue->last, struct rawpmu_slot, next);
}

bool rawpmu_queue_report_lost(struct rawpmu_queue *queue)
{
	struct rawpmu_record *out;

	if (queue->lost == queue->lost_reported || queue->before_lost)
		return true;
	out = rawpmu_ring_next(&queue->ring, sizeof(*out));
	if (!out)
		return false;

	memset(out, 0, sizeof(*out));
	out->size = sizeof(*out);
	out->type = RAWPMU_RECORD_LOST;
	out->time_ns = queue->lost_time_ns;
	out->lost.count = queue->lost - queue->lost_reported;
	queue->lost_reported = queue->lost;
	rawpmu_queue_commit(queue, out, sizeof(*out));
	return true;
}

static bool move_first_slot(struct rawpmu_queue *queue)
{
	struct rawpmu_slot *slot = queue->first;
	struct rawpmu_map_record *map;
	struct rawpmu_record *out;
	size_t size;

	if (!rawpmu_queue_report_lost(queue) || !slot)
		return false;
	size = record_in(slot)->size;
	out = rawpmu_ring_next(&queue->ring, size);
	if (!out)
		return false;

	if (record_in(slot)->type == RAWPMU_RECORD_END) {
		*out = *record_in(slot);
		queue->ops->finish_last(slot->owner, record_in(slot), out);
	} else {
		memcpy((void *)out, slot->record, size);
	}
	map = map_record_in(slot);
	if (map) {
		map->ring_end = queue->ring.head + size;
		out->map.file_id = map->path.dentry ? map->ring_end : 0;
	}
	rawpmu_queue_commit(queue, out, size);
	release_first_slot(queue);
	return true;
}

static bool add_map(struct rawpmu_queue *queue, struct rawpmu_slots *slots,
		    struct rawpmu_map_record *map, bool keep)
{
	struct rawpmu_record *record = (void *)map->slot.record;
	bool fits = rawpmu_queue_reserve(queue, record->size);

	if (!fits && !keep)
		return false;
	record->time_ns = rawpmu_queue_now_ns(queue);
	append_slot(queue, &map->slot, slots, 0);
	if (fits)
		move_first_slot(queue);
	return true;
}

bool rawpmu_queue_put_map(struct rawpmu_queue *queue, struct rawpmu_slots *slots,
			  struct rawpmu_map_record *map, bool keep, struct list_head *consumed)
{
	bool wake = true;

	raw_spin_lock_irq(&queue->lock);
	/* A writer's last record takes this lock, and comes before the queue is destroyed. */
	if (!slots || !READ_ONCE(slots->closed)) {
		if (map && add_map(queue, slots, map, keep))
			map = NULL;
		else
			rawpmu_queue_drop(queue);
		collect_consumed(queue, consumed);
		wake = !queue->lazy_maps || map || queue->first ||
		       rawpmu_ring_used(&queue->ring) > queue->wakeup_bytes;
	}
	raw_spin_unlock_irq(&queue->lock);

	/* The mapping still holds its file, so this is not the last reference. */
	rawpmu_map_record_free(map);
	return wake;
}

bool rawpmu_queue_has_backlog(struct rawpmu_queue *queue)
{
	bool has_backlog;

	raw_spin_lock_irq(&queue->lock);
	has_backlog = queue->first || queue->lost != queue->lost_reported;
	raw_spin_unlock_irq(&queue->lock);
	return has_backlog;
}

struct rawpmu_map_record *rawpmu_queue_take_map(struct rawpmu_queue *queue, u64 file_id)
{
	struct rawpmu_map_record *map;
	bool more;

	do {
		LIST_HEAD(consumed);

		raw_spin_lock_irq(&queue->lock);
		collect_consumed(queue, &consumed);
		map = list_first_entry_or_null(&queue->delivered, struct rawpmu_map_record, node);
		if (map && map->ring_end == file_id) {
			list_del(&map->node);
			queue->delivered_bytes -= record_in(&map->slot)->size;
		} else {
			map = NULL;
		}
		raw_spin_unlock_irq(&queue->lock);

		more = !map && !list_empty(&consumed);
		rawpmu_map_records_free(&consumed);
	} while (more);
	return map;
}

void rawpmu_queue_return_map(struct rawpmu_queue *queue, struct rawpmu_map_record *map)
{
	raw_spin_lock_irq(&queue->lock);
	list_add(&map->node, &queue->delivered);
	queue->delivered_bytes += record_in(&map->slot)->size;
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
		if (!used && (queue->first || queue->lost != queue->lost_reported))
			more = true;
		raw_spin_unlock_irq(&queue->lock);
	} while (more && !need_resched());
	rawpmu_map_records_free(&consumed);

	if (used > queue->ring.size)
		return EPOLLERR;
	return used || more ? EPOLLIN | EPOLLRDNORM : 0;
}
