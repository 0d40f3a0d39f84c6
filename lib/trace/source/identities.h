/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each thread's name and user, which its records carry only when they change. */
#ifndef TRACE_SOURCE_IDENTITIES_H
#define TRACE_SOURCE_IDENTITIES_H

#include "rawpmu-args.h"
#include "trace/common/table.h"

/* It starts as all zero. */
struct identities {
	struct table by_tid;
	const struct rawpmu_identity *current;	/* of the latest record, or NULL */
	uint32_t tid;				/* whose that is; 0 if it must be looked up */
	struct rawpmu_identity ended;		/* of a thread that has left the table */
};

int identities_update(struct identities *identities, const struct rawpmu_record *record);

/* Takes in the next record, and sets current. Returns 1, or -1 if memory ran out. */
static inline int identities_follow(struct identities *identities,
				    const struct rawpmu_record *record)
{
	if (record->tid == identities->tid && record->type <= RAWPMU_RECORD_EXIT &&
	    !rawpmu_record_identity(record))
		return 1;
	return identities_update(identities, record);
}

void identities_free(struct identities *identities);

#endif /* TRACE_SOURCE_IDENTITIES_H */
