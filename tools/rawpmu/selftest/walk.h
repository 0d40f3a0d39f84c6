/* SPDX-License-Identifier: GPL-2.0 */
/* Tracing a check's own thread along a known path. A wrong history fails the check. */
#ifndef SELFTEST_WALK_H
#define SELFTEST_WALK_H

#include "selftest/check.h"
#include "selftest/programs.h"

/* The caller sets the first four. A leg whose end it leaves as zero ends in getppid(). */
struct walk {
	const struct check_env *env;
	const char *label;
	struct rawpmu_trace_config config;
	struct leg_end ends[NR_LEGS];

	struct rawpmu *pmu;
	struct rawpmu_snapshot_request request;
	struct rawpmu_snapshot snapshot;	/* from the end of the last leg */
	unsigned int shortest, longest;		/* of the correct histories in it */
};

void walk_start(struct walk *walk);

/* Walks the path, or with the call_stack filter the nested calls, and checks the snapshot. */
void walk_once(struct walk *walk);

/* Checks a history from the end of a leg. Returns how much of the path it shows. */
unsigned int walk_compare(const struct walk *walk, const struct rawpmu_record *record,
			  unsigned int leg);

/* Checks that the snapshots were as long as they should be, and stops tracing. */
void walk_finish(struct walk *walk);

#endif /* SELFTEST_WALK_H */
