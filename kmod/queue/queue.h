/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A context's records, in order, on their way to its reader.
 *
 * Records come from probes, which cannot wait. One that does not fit in the ring goes
 * to a slot that its writer has set aside, and so do all later ones until the reader's
 * poll() has moved it on. The queue reaches writers only through struct rawpmu_slots_ops.
 */
#ifndef RAWPMU_QUEUE_QUEUE_H
#define RAWPMU_QUEUE_QUEUE_H

#include <linux/path.h>
#include <linux/poll.h>
#include <linux/timekeeping.h>

#include "mount.h"
#include "ring.h"

/*
 * A record with arguments may need a long slot, which its probe allocates then. With
 * PREEMPT_RT it cannot, so each writer keeps some. Only a syscall's entry and one later
 * record of it can have arguments.
 */
#define RAWPMU_KEEPS_LONG_SLOTS	IS_ENABLED(CONFIG_PREEMPT_RT)
#define RAWPMU_LONG_SLOTS	(RAWPMU_KEEPS_LONG_SLOTS ? 2 : 1)

/**
 * struct rawpmu_slots - the slots of one writer
 * @memory: rawpmu_queue_slots_size() bytes
 * @spare: NULL, or more slots, from rawpmu_queue_add_spare_slots()
 * @long_slots: free slots for records that the others are too short for, or NULL. One that
 *	is taken belongs to the queue. If writers keep them, it gives them back under its lock.
 * @taken: a bit for each slot that holds a whole record; the queue's lock
 * @used: how many of its records are not in the ring yet; the queue's lock
 * @closed: the writer has made its last record, or is about to
 */
struct rawpmu_slots {
	void *memory;
	struct rawpmu_spare_slots *spare;
	struct rawpmu_long_slot *long_slots[RAWPMU_LONG_SLOTS];
	u64 taken;
	unsigned int used;
	bool closed;
};

/*
 * A thread makes at most three records before it comes to its next wait: enter, fork or
 * exec, and exit. A signal's record comes alone, since get_signal() runs task work first.
 */
#define RAWPMU_OWN_SLOTS	3
/* The other bits of a writer's taken. With no more slots than this in use, three are free. */
#define RAWPMU_SPARE_SLOTS	(BITS_PER_TYPE(u64) - RAWPMU_OWN_SLOTS)

/**
 * struct rawpmu_slots_ops - how the queue reaches a writer
 * @get: a slot has been taken, so its memory must stay
 * @put: a slot is free again
 * @finish_last: writes what follows the fixed part of the writer's last @record to
 *	@out. Nothing changes after that record, so its slot need not hold the rest.
 *
 * They run under the queue's lock.
 */
struct rawpmu_slots_ops {
	void (*get)(struct rawpmu_slots *slots);
	void (*put)(struct rawpmu_slots *slots);
	void (*finish_last)(struct rawpmu_slots *slots, const struct rawpmu_record *record,
			    struct rawpmu_record *out);
};

/* Holds a record that is waiting for room in the ring. */
struct rawpmu_slot {
	struct rawpmu_slot *next;
	struct rawpmu_slots *owner;	/* who waits for it, if anyone */
	u64 bit;			/* in the owner's taken; 0 for a MAP, long or last record */
	u8 record[];
};

/**
 * struct rawpmu_map_record - a MAP record. It is made where we can sleep, so it has its own slot.
 * @node: in the queue's delivered MAP records
 * @path: a file that the reader may open until it has passed the record, or empty
 * @mount: the private mount that @path is on, or NULL
 * @file_size: that file's size when the record was made
 * @file_date: its modification time then
 * @ring_end: the ring's head just after the record, which is also the file's id
 * @slot: with the record
 */
struct rawpmu_map_record {
	struct list_head node;
	struct path path;
	struct rawpmu_mount *mount;
	loff_t file_size;
	struct timespec64 file_date;
	u64 ring_end;
	struct rawpmu_slot slot;
};

/**
 * struct rawpmu_queue - the ring, and the records that wait for room in it
 * @lock: guards the rest, and each writer's slots
 * @ring: holds the oldest records
 * @first: the slots that hold the others
 * @last: the end of that list
 * @delivered: the MAP records that are in the ring, or kept for the reader; oldest first
 * @delivered_bytes: the sum of their sizes
 * @reader_root: the mount of the reader's root directory; only ever compared
 * @ops: for the writers
 * @slot_size: 0 if writers have no slots, so that what does not fit is dropped
 * @long_slot_size: 0 if no record is too long for that
 * @wakeup_bytes: the reader is woken when more than this becomes unread
 * @lazy_maps: that holds for MAP records too
 * @clock_offset_ns: of the reader's time namespace
 * @used_before: the unread bytes at rawpmu_queue_lock()
 * @head_before: the ring's head then
 * @sent: records put in the ring so far
 * @lost: records dropped so far
 * @lost_reported: those that a LOST record has counted
 * @lost_time_ns: when the first of the others was dropped
 * @before_lost: the last slot that was filled before then, until it is sent
 */
struct rawpmu_queue {
	raw_spinlock_t lock;
	struct rawpmu_ring ring;
	struct rawpmu_slot *first;
	struct rawpmu_slot **last;
	struct list_head delivered;
	size_t delivered_bytes;
	const struct vfsmount *reader_root;
	const struct rawpmu_slots_ops *ops;
	u32 slot_size;
	u32 long_slot_size;
	u32 wakeup_bytes;
	bool lazy_maps;
	s64 clock_offset_ns;
	u64 used_before;
	u64 head_before;
	u64 sent;
	u64 lost;
	u64 lost_reported;
	u64 lost_time_ns;
	struct rawpmu_slot *before_lost;
};

int rawpmu_queue_init(struct rawpmu_request *req, struct rawpmu_queue *queue,
		      const struct rawpmu_trace_config *config, const struct rawpmu_slots_ops *ops);

/* Only once no probe can add to it. */
void rawpmu_queue_destroy(struct rawpmu_queue *queue);

/*
 * Gives writers slots for records of up to @size bytes, and long slots for those with
 * up to @extra bytes more. Only while there is no writer.
 */
void rawpmu_queue_set_slot_size(struct rawpmu_queue *queue, size_t size, size_t extra);

/* The memory that each writer sets aside. */
size_t rawpmu_queue_slots_size(const struct rawpmu_queue *queue);

/* By the writer itself, where it can sleep. False if it has none and memory ran out. */
bool rawpmu_queue_add_spare_slots(const struct rawpmu_queue *queue, struct rawpmu_slots *slots);

/* If writers keep long slots, allocates those that one lacks. It may sleep. */
void rawpmu_queue_add_long_slots(struct rawpmu_queue *queue, struct rawpmu_slots *slots);

/*
 * Otherwise the writer's probe allocates one, with no lock held, for its next record. That
 * has @size bytes, or any number if 0. Without memory the record may be dropped.
 */
void rawpmu_queue_alloc_long_slot(const struct rawpmu_queue *queue, struct rawpmu_slots *slots,
				  size_t size);

/* Frees the long slots that a writer has not used. Never sleeps. */
void rawpmu_slots_free_long(struct rawpmu_slots *slots);

static inline bool rawpmu_queue_needs_long_slot(const struct rawpmu_queue *queue,
						const struct rawpmu_record *record)
{
	return sizeof(struct rawpmu_slot) + record->size > queue->slot_size;
}

/* Once no slot is in use. Never sleeps. */
void rawpmu_slots_release(struct rawpmu_slots *slots);

/*
 * A probe adds a record in these steps, with interrupts off:
 *
 *   rawpmu_queue_lock()
 *   rawpmu_queue_reserve(), write the record there, and rawpmu_queue_commit();
 *   or if the ring has no room, rawpmu_queue_take_slot() and write it there;
 *   or failing that, rawpmu_queue_drop()
 *   rawpmu_queue_unlock()
 *
 * The reader can write to the ring too, so never read from it.
 */
static inline void rawpmu_queue_lock(struct rawpmu_queue *queue)
{
	lockdep_assert_irqs_disabled();
	raw_spin_lock(&queue->lock);
	queue->head_before = queue->ring.head;
	queue->used_before = rawpmu_ring_used(&queue->ring);
}

/* A record's time is taken under the lock, so that it rises with the sequence number. */
static inline u64 rawpmu_queue_now_ns(const struct rawpmu_queue *queue)
{
	return ktime_get_mono_fast_ns() + queue->clock_offset_ns;
}

/* Sends a LOST record if one is due. False if it does not fit, so that no later one may pass. */
bool rawpmu_queue_report_lost(struct rawpmu_queue *queue);

static inline struct rawpmu_record *rawpmu_queue_reserve(struct rawpmu_queue *queue, size_t size)
{
	if (queue->first ||
	    (unlikely(queue->lost != queue->lost_reported) && !rawpmu_queue_report_lost(queue)))
		return NULL;
	return rawpmu_ring_next(&queue->ring, size);
}

/* Numbers the record at @out, and shows it to the reader. */
static inline void rawpmu_queue_commit(struct rawpmu_queue *queue, struct rawpmu_record *out,
				       size_t size)
{
	out->seq = queue->sent++;
	rawpmu_ring_advance(&queue->ring, size);
}

/* NULL if all are in use. An END record always has one, for its fixed part only. */
struct rawpmu_record *rawpmu_queue_take_slot(struct rawpmu_queue *queue, struct rawpmu_slots *slots,
					     const struct rawpmu_record *record);

void rawpmu_queue_drop(struct rawpmu_queue *queue);

/*
 * Returns true if the unread bytes have just passed wakeup_bytes. The reader sleeps only
 * on an empty ring, so it cannot miss that.
 */
static inline bool rawpmu_queue_unlock(struct rawpmu_queue *queue)
{
	u64 used = queue->used_before + queue->ring.head - queue->head_before;
	bool wake = queue->used_before <= queue->wakeup_bytes && used > queue->wakeup_bytes;

	raw_spin_unlock(&queue->lock);
	return wake;
}

/*
 * Adds a MAP record, and takes it over with its path. If the ring has no room it is
 * dropped, unless @keep; then it counts as one of @slots, if those are given. A NULL
 * @map counts as a drop. The caller frees the records that this adds to @consumed.
 * Returns whether the caller must wake the reader.
 */
bool rawpmu_queue_put_map(struct rawpmu_queue *queue, struct rawpmu_slots *slots,
			  struct rawpmu_map_record *map, bool keep, struct list_head *consumed);

/* Whether records wait for room in the ring. */
bool rawpmu_queue_has_backlog(struct rawpmu_queue *queue);

/* Takes out the oldest MAP record that the reader still wants if it has this id, or returns NULL. */
struct rawpmu_map_record *rawpmu_queue_take_map(struct rawpmu_queue *queue, u64 file_id);
void rawpmu_queue_return_map(struct rawpmu_queue *queue, struct rawpmu_map_record *map);

/* These may drop the last reference to a file, so hold no lock that a filesystem could need. */
void rawpmu_map_record_free(struct rawpmu_map_record *map);
void rawpmu_map_records_free(struct list_head *maps);

/* Moves waiting records into the ring. Returns EPOLLIN, EPOLLERR or 0. */
__poll_t rawpmu_queue_poll(struct rawpmu_queue *queue);

#endif
