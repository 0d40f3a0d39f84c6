/* SPDX-License-Identifier: GPL-2.0 */
/* Counting what a check's own thread does. Any trouble fails the check. */
#ifndef SELFTEST_METER_H
#define SELFTEST_METER_H

#include "selftest/check.h"

/* A set of counters and their latest counts. It starts as all zero but for env. */
struct meter {
	const struct check_env *env;
	struct rawpmu *pmu;
	struct rawpmu_counter_set set;
	bool uses_rdpmc;
	struct rawpmu_reader reader;
	void (*before_run)(void);	/* not counted; may be NULL */
	int64_t counts[RAWPMU_MAX_COUNTS];
};

/* Adds a user-mode count on the check's type of core. The caller may adjust it. */
struct rawpmu_counter *meter_add(struct meter *meter, uint64_t config);

/* The same by name. False if this core has no such event. */
bool meter_add_named(struct meter *meter, const char *name);

void meter_start(struct meter *meter);

/* Leaves it as new. */
void meter_stop(struct meter *meter);

/* These fill in the counts: of one run, and the least of several, since noise only adds. */
void meter_once(struct meter *meter, void (*work)(unsigned long amount), unsigned long amount);
void meter_least(struct meter *meter, void (*work)(unsigned long amount), unsigned long amount);

/* What that many rounds add to a run of one round, which leaves our own overhead out. */
void meter_rounds(struct meter *meter, void (*work)(unsigned long rounds), unsigned long rounds);

#endif /* SELFTEST_METER_H */
