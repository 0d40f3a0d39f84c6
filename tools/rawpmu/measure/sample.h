/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the harness for each pass, in a process that may crash. */
#ifndef MEASURE_SAMPLE_H
#define MEASURE_SAMPLE_H

#include "events/passes.h"
#include "measure/harness.h"

struct sampling {
	const struct benchmark *benchmark;
	const struct rawpmu_event *events;	/* to which the passes point */
	size_t nr_events;
	struct passes passes;
	struct count_scope scope;
	unsigned int warm_ups, runs;
	unsigned int seconds;			/* that one run may take */
};

/* Fills in what one copy of the code counts of each event. Dies with the cause if it cannot. */
void sample(const struct sampling *sampling, double *per_run);

#endif /* MEASURE_SAMPLE_H */
