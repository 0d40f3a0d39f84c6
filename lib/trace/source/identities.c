// SPDX-License-Identifier: LGPL-2.1-or-later
/* Remembers each thread's name and user. */
#include <errno.h>
#include <stdlib.h>

#include "core/failure.h"
#include "identities.h"

int identities_update(struct identities *identities, const struct rawpmu_record *record)
{
	const struct rawpmu_identity *changed = rawpmu_record_identity(record);
	struct rawpmu_identity *known;

	if (record->type == RAWPMU_RECORD_EXEC && record->exec.old_tid != record->tid)
		free(table_take(&identities->by_tid, record->exec.old_tid));

	known = table_get(&identities->by_tid, record->tid);
	if (changed) {
		known = known ?: table_add_zeroed(&identities->by_tid, record->tid, sizeof(*known));
		if (!known)
			return rawpmu_fail(ENOMEM, "%m");
		*known = *changed;
	}
	identities->current = known;
	identities->tid = record->tid;

	if (known && record->type == RAWPMU_RECORD_END) {
		identities->ended = *known;
		identities->current = &identities->ended;
		identities->tid = 0;
		free(table_take(&identities->by_tid, record->tid));
	}
	return 1;
}

void identities_free(struct identities *identities)
{
	table_clear(&identities->by_tid, free);
}
