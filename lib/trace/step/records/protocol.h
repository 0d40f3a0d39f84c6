/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The messages on the socket between the caller and the tracer process. */
#ifndef STEP_PROTOCOL_H
#define STEP_PROTOCOL_H

#include <stdbool.h>

#include "core/failure.h"
#include "rawpmu.h"
#include "syscall/layout.h"

/* The first message in each direction. Only batches of records follow. */
struct step_request {
	pid_t pid;
	bool from_exec;
};

struct step_reply {
	int error;
	char text[RAWPMU_ERROR_SIZE];
};

/* Room for any record. */
union step_record {
	struct rawpmu_snapshot with_branches;
	char bytes[sizeof(struct rawpmu_snapshot) + sizeof(struct rawpmu_payload) +
		   sizeof(struct rawpmu_identity) + RAWPMU_MAX_ARGS_SIZE + RAWPMU_CAPTURE_SLACK];
	struct {
		struct rawpmu_record record;
		char name[RAWPMU_MAP_NAME_SIZE];
	};
};

/*
 * A batch is sent once it has this many bytes, and at each tick. In it, a logged exit that
 * follows its entry has RAWPMU_FLAG_REPEATS in place of the same branches, and no payload.
 */
#define STEP_BATCH_SIZE	(96U << 10)

struct step_batch {
	char bytes[STEP_BATCH_SIZE + sizeof(union step_record)];
} __attribute__((aligned(sizeof(uint64_t))));

#endif /* STEP_PROTOCOL_H */
