/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_QUEUE_H
#define RAWPMU_QUEUE_H

#include <linux/path.h>
#include <linux/poll.h>
#include <linux/time64.h>

#include "ring.h"

struct rawpmu_thread;

/* Holds a record that is waiting for room in the ring. */
struct rawpmu_slot {
	struct rawpmu_slot *next;
	struct rawpmu_thread *thread;	/* who waits for it, if anyone */
	u8 record[];
};

/**
 * struct rawpmu_parcel - a record with a slot of its own, made where we can sleep
 * @node: in the queue's delivered parcels
 * @path: a file that the reader may open until it has passed the record, or empty
 * @file_size: that file's, when the record was made
 * @file_date: the same
 * @ring_end: the ring's head just after the record, which is also the file's id
 * @slot: with the record
 */
struct rawpmu_parcel {
	struct list_head node;
	struct path path;
	loff_t file_size;
	struct timespec64 file_date;
	u64 ring_end;
	struct rawpmu_slot slot;
};

/**
 * struct rawpmu_queue - a context's records, in order, on their way to its reader
 * @lock: guards the rest, and each thread's slots
 * @ring: holds the oldest
 * @first: the slots that hold the others
 * @last: the end of that list
 * @delivered: the parcels whose records are in the ring, oldest first
 * @slot_size: 0 where threads have no slots
 * @wakeup_bytes: from the configuration
 * @clock_offset_ns: of the reader's time namespace
 * @sent: records put in the ring so far
 * @lost: records dropped so far
 * @lost_told: those that a LOST record has counted
 * @lost_time_ns: when the first of the others was dropped
 * @before_lost: the last slot that was filled before then, until it is sent
 */
struct rawpmu_queue {
	raw_spinlock_t lock;
	struct rawpmu_ring ring;
	struct rawpmu_slot *first;
	struct rawpmu_slot **last;
	struct list_head delivered;
	u32 slot_size;
	u32 wakeup_bytes;
	s64 clock_offset_ns;
	u64 sent;
	u64 lost;
	u64 lost_told;
	u64 lost_time_ns;
	struct rawpmu_slot *before_lost;
};

int rawpmu_queue_init(struct rawpmu_call *call, struct rawpmu_queue *queue,
		      const struct rawpmu_trace_config *config, size_t largest_record);

/* Only once no probe can add to it. */
void rawpmu_queue_destroy(struct rawpmu_queue *queue);

/* Makes room for records that are @bytes larger, or smaller. Only before there is a thread. */
void rawpmu_queue_widen(struct rawpmu_queue *queue, int bytes);

/* The room that each thread sets aside. */
size_t rawpmu_queue_slots_size(const struct rawpmu_queue *queue);

/* Adds @record and the thread's history, with interrupts off. False if it was dropped. */
bool rawpmu_queue_put(struct rawpmu_queue *queue, struct rawpmu_thread *thread,
		      struct rawpmu_record *record);

/*
 * Adds a MAP record, and takes over @parcel and its path. If there is no room it
 * is dropped, unless @keep; then @thread, if given, is to wait for it. A NULL
 * @parcel counts as a drop. The caller frees the parcels that this adds to @consumed.
 */
void rawpmu_queue_put_parcel(struct rawpmu_context *ctx, struct rawpmu_thread *thread,
			     struct rawpmu_parcel *parcel, bool keep, struct list_head *consumed);

/* Takes out the oldest unread parcel if it has this id, or returns NULL. */
struct rawpmu_parcel *rawpmu_queue_take_parcel(struct rawpmu_queue *queue, u64 file_id);
void rawpmu_queue_return_parcel(struct rawpmu_queue *queue, struct rawpmu_parcel *parcel);

/* These may be the end of a file, so hold no lock that a filesystem could need. */
void rawpmu_parcel_free(struct rawpmu_parcel *parcel);
void rawpmu_parcels_free(struct list_head *parcels);

/* Moves waiting records into the ring. Returns EPOLLIN, EPOLLERR or 0. */
__poll_t rawpmu_queue_poll(struct rawpmu_queue *queue);

#endif
