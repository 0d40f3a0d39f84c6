/* SPDX-License-Identifier: GPL-2.0 */
/* A thread as the writer of a queue: it has slots, and waits for its reader to empty them. */
#ifndef RAWPMU_QUEUE_WRITER_H
#define RAWPMU_QUEUE_WRITER_H

#include "queue.h"
#include "task/task_work.h"

/**
 * struct rawpmu_writer - part of a traced thread's state
 * @slots: each one in use holds a reference to @thread
 * @thread: whose records it writes
 * @queue: where they go
 * @is_reader: the thread is in the process that opened the context
 */
struct rawpmu_writer {
	struct rawpmu_slots slots;
	struct rawpmu_thread *thread;
	struct rawpmu_queue *queue;
	bool is_reader;
};

/* For a struct rawpmu_slots_ops. */
void rawpmu_writer_get(struct rawpmu_slots *slots);
void rawpmu_writer_put(struct rawpmu_slots *slots);

/* Some of its records are not in the ring yet, so it needs task work. */
static inline bool rawpmu_writer_is_behind(const struct rawpmu_writer *writer)
{
	return READ_ONCE(writer->slots.used);
}

/* Whether it waits for its reader. If not, records that do not fit are dropped. */
bool rawpmu_writer_waits(const struct rawpmu_writer *writer);

/*
 * In task work: waits until its records are in the ring, or it has spare slots for its
 * next ones. False if the thread is ending.
 */
bool rawpmu_writer_wait(struct rawpmu_writer *writer);

#endif
