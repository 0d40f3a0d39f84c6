/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_QUEUE_H
#define RAWPMU_QUEUE_H

#include <linux/poll.h>

#include "ring.h"

struct rawpmu_thread;

/**
 * struct rawpmu_queue - a context's records, in order, on their way to its reader
 * @lock: guards the rest, and each thread's slots
 * @ring: holds the oldest
 * @first: the slots that hold the others
 * @last: the end of that list
 * @slot_size: 0 where threads have no slots
 * @wakeup_bytes: from the configuration
 * @sent: records put in the ring so far
 * @lost: records dropped so far
 * @lost_told: those that a LOST record has counted
 */
struct rawpmu_queue {
	raw_spinlock_t lock;
	struct rawpmu_ring ring;
	struct rawpmu_slot *first;
	struct rawpmu_slot **last;
	u32 slot_size;
	u32 wakeup_bytes;
	u64 sent;
	u64 lost;
	u64 lost_told;
};

int rawpmu_queue_init(struct rawpmu_call *call, struct rawpmu_queue *queue,
		      const struct rawpmu_trace_config *config, size_t largest_record);

/* Only once no thread can add to it. */
void rawpmu_queue_destroy(struct rawpmu_queue *queue);

/* The room that each thread sets aside. */
size_t rawpmu_queue_slots_size(const struct rawpmu_queue *queue);

/* Adds @record and the thread's history. Never sleeps. False if it was dropped. */
bool rawpmu_queue_put(struct rawpmu_queue *queue, struct rawpmu_thread *thread,
		      struct rawpmu_record *record);

/* Moves waiting records into the ring. Returns EPOLLIN, EPOLLERR or 0. */
__poll_t rawpmu_queue_poll(struct rawpmu_queue *queue);

#endif
