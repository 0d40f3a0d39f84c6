/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Moves an argument that the module could read only after its syscall into that
 * call's ENTER record. The records in between are held back, so all stay in order.
 */
#ifndef TRACE_SOURCE_LATE_H
#define TRACE_SOURCE_LATE_H

#include "rawpmu-args.h"
#include "rawpmu-symbols.h"
#include "trace/common/table.h"

/* A copy of a record, and of what the source says about it. */
struct held {
	struct held *next;
	struct rawpmu_record *record;
	bool waits;		/* it is an ENTER, and its late arguments may still come */
	bool has_places;
	struct rawpmu_places places;
	uint64_t history_id;
	uint64_t pinned;	/* from objects_pin() */
};

/* It starts as all zero. */
struct late {
	struct held *first;
	struct held *last;
	size_t bytes;		/* of those */
	struct table waiting;	/* by thread */
	struct held *taken;	/* the one that the caller has */
	uint64_t left_out;	/* EXIT records so far that only brought arguments */
	bool pins_files;	/* the caller reads the code of a record's branches */
};

static inline bool late_is_awaited(const struct rawpmu_record *record)
{
	const struct rawpmu_payload *payload = NULL;

	while ((payload = rawpmu_next_payload(record, payload))) {
		const struct rawpmu_argument *argument = rawpmu_payload_data(payload);

		if (payload->type >= RAWPMU_PAYLOAD_PATH && payload->type <= RAWPMU_PAYLOAD_SOCKADDR &&
		    argument->flags & RAWPMU_ARG_PENDING)
			return true;
	}
	return false;
}

/* Adds the next record. With @no_exits, an EXIT is left out if its ENTER gets its arguments. */
int late_hold(struct late *late, const struct rawpmu_record *record,
	      const struct rawpmu_places *places, uint64_t history_id, bool no_exits);

/* How long the first record may still be held at the time @now_ns. 0 if it is due. */
int late_wait_ms(const struct late *late, uint64_t now_ns);

/* Makes all records due. */
void late_give_up(struct late *late);

/* Makes the first record the taken one. */
const struct held *late_take(struct late *late);

/* Frees the taken one. */
void late_release(struct late *late);

void late_free(struct late *late);

#endif /* TRACE_SOURCE_LATE_H */
