/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a formula can ask about this machine, such as #smt_on. */
#ifndef RAWPMU_EVENTS_METRICS_MACHINE_H
#define RAWPMU_EVENTS_METRICS_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#define NR_LITERALS	11

/* It starts as all zero but for the flags, and keeps each answer. */
struct machine {
	unsigned int flags;	/* RAWPMU_METRIC_* */
	bool asked[NR_LITERALS];
	int64_t values[NR_LITERALS];
};

/* The value of a literal, which is given without its #. Negative if it is unknown. */
int64_t machine_literal(struct machine *machine, const char *name);

#endif
