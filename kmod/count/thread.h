/* SPDX-License-Identifier: GPL-2.0 */
/* Counting as a feature of followed threads, and the counts in their records. */
#ifndef RAWPMU_COUNT_THREAD_H
#define RAWPMU_COUNT_THREAD_H

#include "task/thread.h"

struct rawpmu_counted;

extern const struct rawpmu_feature rawpmu_count_feature;

/* NULL if the thread's context does not count threads. */
static inline struct rawpmu_counted *rawpmu_counted_of(const struct rawpmu_thread *thread)
{
	return rawpmu_thread_state(thread, RAWPMU_FEATURE_COUNT);
}

/* The bytes that counts add to each record of @ctx, which may be 0. */
size_t rawpmu_counted_record_size(const struct rawpmu_context *ctx);

/*
 * The thread's owner adds its counts to a record in three steps. The first sets the
 * record's size and flags, and the second writes the counts since its previous record.
 * Once the record has been sent, the third starts the next ones from zero.
 */
void rawpmu_counted_describe(struct rawpmu_counted *counted, struct rawpmu_record *record);
void rawpmu_counted_write(const struct rawpmu_counted *counted, void *record_end);
void rawpmu_counted_reported(struct rawpmu_counted *counted);

#endif
