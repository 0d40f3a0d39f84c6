/* SPDX-License-Identifier: GPL-2.0 */
/* Failing the module's allocations and user copies one by one, on the debug kernel. */
#ifndef SUPPORT_FAULTS_H
#define SUPPORT_FAULTS_H

#include "harness.h"

enum fault_kind { FAULT_SLAB, FAULT_PAGE, FAULT_COPY, NR_FAULT_KINDS };

/* Something that the module is asked to do. Only the name and attempt are needed. */
struct operation {
	const char *name;
	void (*prepare)(void);
	/* Negative, with errno set, if it failed. It is then tried again without a fault. */
	int (*attempt)(void);
	/* After the attempt that succeeded: checks the result and undoes everything. */
	void (*finish)(void);
	/* How many faults of each kind must fail the attempt, as counted in the module's source. */
	unsigned int failures[NR_FAULT_KINDS];
	/* For slab faults that the module survives: whether finish() has seen each of their effects. */
	bool (*has_met_all)(void);
	/* So slow that only a few faults are drawn by $SEED, unless EVERY_FAULT=1. */
	bool is_slow;
	/* There is no module to ask whether a failure changed anything. */
	bool is_loading;
};

/*
 * Repeats the operation with each fault in turn, in whichever thread the module
 * meets it. A failure has the fault's errno and changes nothing.
 */
void fail_each_step(const struct operation *operation);

/* The same for several, which must leave the machine as it was. @anchored: see struct anchor. */
void fail_each_step_of_all(const struct operation *operations, size_t count, bool anchored);

#endif
