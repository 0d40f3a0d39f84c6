// SPDX-License-Identifier: LGPL-2.1-or-later
/* Copies a configuration without reading or writing past the caller's struct. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "config.h"
#include "core/abi.h"
#include "core/failure.h"

/* In the first release it ended with syscalls_32. */
#define LEAST_SIZE	SIZE_THROUGH(struct rawpmu_trace_config, syscalls_32)

int config_from_caller(struct rawpmu_trace_config *ours, const struct rawpmu_trace_config *theirs)
{
	*ours = (struct rawpmu_trace_config){ .size = sizeof(*ours) };
	if (!theirs)
		return 0;
	if (theirs->size < LEAST_SIZE || theirs->size > MAX_STRUCT_SIZE)
		return rawpmu_fail(EINVAL, "the configuration's size is %u, and must be from %zu to %d",
				   theirs->size, LEAST_SIZE, MAX_STRUCT_SIZE);
	for (size_t at = sizeof(*ours); at < theirs->size; at++) {
		if (((const char *)theirs)[at])
			return rawpmu_fail(E2BIG, "the configuration sets a field that is newer than this library: update it");
	}
	memcpy(ours, theirs, MIN(theirs->size, sizeof(*ours)));
	ours->size = sizeof(*ours);
	return 0;
}

void config_to_caller(struct rawpmu_trace_config *theirs, const struct rawpmu_trace_config *ours)
{
	uint32_t size;

	if (!theirs)
		return;
	size = theirs->size;
	memcpy(theirs, ours, MIN(size, sizeof(*ours)));
	theirs->size = size;
}
