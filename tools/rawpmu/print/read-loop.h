/* SPDX-License-Identifier: GPL-2.0 */
/* The loop that takes records from a source, for trace, record, report and export. */
#ifndef READ_LOOP_H
#define READ_LOOP_H

#include "rawpmu-source.h"

/* Each returns false after a failure, which it has reported. */
struct record_handler {
	bool (*take)(const struct rawpmu_record *record, const struct rawpmu_places *places,
		     void *arg);
	/*
	 * A live source has no record now. Called before each sleep, at each signal,
	 * and with timed_out after a sleep that brought nothing. NULL for a file.
	 */
	bool (*idle)(bool timed_out, void *arg);
};

enum read_result {
	READ_ALL,
	READ_SOURCE_FAILED,	/* rawpmu_error() says why */
	READ_HANDLER_FAILED,
};

enum read_result read_records(struct rawpmu_source *source, const struct record_handler *handler,
			      void *arg);

/*
 * While a handler takes this record, rawpmu_source_history_id() for it. 0 for any other
 * record, and for a copy.
 */
uint64_t read_history_id(const struct rawpmu_record *record);

/* Likewise rawpmu_source_identity(), or NULL. */
const struct rawpmu_identity *read_identity(const struct rawpmu_record *record);

#endif /* READ_LOOP_H */
