/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The harness is generated code that runs copies of the user's between two reads of the
 * counters. It has two routines, which differ only in their numbers of copies. So the
 * difference of their counts is free of the harness's own.
 */
#ifndef MEASURE_HARNESS_H
#define MEASURE_HARNESS_H

#include "measure/code.h"
#include "rawpmu-count.h"

enum { FEWER_COPIES, MORE_COPIES, NR_ROUTINES };

#define NR_SCRATCH_AREAS	5
#define SCRATCH_SIZE		((size_t)1 << 20)

/* What to generate. */
struct benchmark {
	struct code init;
	struct code code;
	unsigned int unroll;	/* how many more copies the second routine has */
	unsigned int loops;	/* over the copies; with 1 there is no loop */
	bool basic;		/* the first routine has no copies, rather than unroll */
	size_t scratch_size;	/* of the first area */
};

struct routine {
	uint8_t *entry;
	uint8_t *init;
	uint8_t *copies;
	size_t nr_copies;
};

/* A register points to its middle, and a page on either side faults. */
struct scratch_area {
	const char *register_name;
	uint8_t *start;
	size_t size;
};

struct harness {
	const struct benchmark *benchmark;
	struct harness_data *data;	/* the start of the mapping that has the routines */
	size_t size;			/* of that mapping */
	struct routine routines[NR_ROUTINES];
	struct scratch_area scratch[NR_SCRATCH_AREAS];
};

/* For sets of up to nr_counts counts. It dies if it cannot, and its memory lasts until we exit. */
void harness_build(struct harness *harness, const struct benchmark *benchmark,
		   unsigned int nr_counts);

/* Once, in the process that will run it. */
void harness_prepare(const struct harness *harness);

/*
 * Runs a routine that many times, and adds 1 to *progress after each. Each run adds
 * reader->nr_counts values to counts.
 */
void harness_run(const struct harness *harness, unsigned int routine,
		 const struct rawpmu_reader *reader, unsigned int runs, uint64_t *counts,
		 unsigned int *progress);

#endif /* MEASURE_HARNESS_H */
