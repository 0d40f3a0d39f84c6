// SPDX-License-Identifier: GPL-2.0
/* Passes each record of a source to a handler. */
#include <errno.h>

#include "print/history-cache.h"
#include "print/read-loop.h"

/* The longest that a record or a signal waits for us. */
#define IDLE_MS		100

static struct {
	const struct rawpmu_source *source;
	const struct rawpmu_record *record;
} taking;

uint64_t read_history_id(const struct rawpmu_record *record)
{
	return record == taking.record ? rawpmu_source_history_id(taking.source) : 0;
}

const struct rawpmu_identity *read_identity(const struct rawpmu_record *record)
{
	return record == taking.record ? rawpmu_source_identity(taking.source) : NULL;
}

enum read_result read_records(struct rawpmu_source *source, const struct record_handler *handler,
			      void *arg)
{
	const struct rawpmu_record *record;
	const struct rawpmu_places *places;
	int got, timeout_ms = 0;

	history_cache_clear();
	taking.source = source;
	while ((got = rawpmu_source_read(source, &record, &places, timeout_ms))) {
		if (got > 0) {
			bool taken;

			taking.record = record;
			taken = handler->take(record, places, arg);
			taking.record = NULL;
			if (!taken)
				return READ_HANDLER_FAILED;
			timeout_ms = 0;
		} else if (errno == EAGAIN || errno == EINTR) {
			if (!handler->idle(errno == EAGAIN && timeout_ms, arg))
				return READ_HANDLER_FAILED;
			timeout_ms = IDLE_MS;
		} else {
			return READ_SOURCE_FAILED;
		}
	}
	return READ_ALL;
}
