/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of rawpmu scan. */
#ifndef SCAN_H
#define SCAN_H

#include <jansson.h>
#include <stdio.h>

#include "common/core-types.h"
#include "rawpmu-events.h"

#define SCAN_NR_EVENTS	0x1000		/* AMD's codes have 12 bits */
#define SCAN_NR_UMASKS	0x100

struct scan {
	/* What was asked for */
	unsigned int events[SCAN_NR_EVENTS], nr_events;
	unsigned int umasks[SCAN_NR_UMASKS], nr_umasks;
	unsigned int modes;		/* RAWPMU_COUNTER_USER and _KERNEL */
	bool every_counter;
	bool json;
	char **argv;

	/* The output */
	const struct rawpmu_catalog *catalog;
	FILE *file;
	bool json_on_stderr;
	json_t *pending;			/* records that wait for scan_print_begin() */

	/* The core type under way. Its codes from next to end - 1 are still to do. */
	const struct core_type *core;
	struct rawpmu *claim;
	unsigned int next, end;

	unsigned int total, done, runs;
	unsigned int found, undocumented, skipped;
};

/*
 * schedule.c: takes the codes for the next run, and returns how many. The set
 * has a count for each, or with every_counter one code on each counter.
 */
unsigned int scan_schedule_run(struct scan *scan, struct rawpmu_counter_set *set);

/* print.c */
struct scan_hit {
	const struct rawpmu_counter *counter;
	uint64_t count;
	uint32_t counted_on;	/* with every_counter; otherwise 0 */
	bool disturbed;
};

/* Once CMD has started. A scan that fails sooner leaves the output file as it was. */
void scan_print_begin(struct scan *scan);
void scan_print_hit(struct scan *scan, const struct scan_hit *hit);
void scan_print_skipped(struct scan *scan, uint64_t config, const char *reason);
void scan_print_progress(const struct scan *scan);
void scan_print_summary(const struct scan *scan);

/* The fields of a selector. Bits 11:8 of AMD's event code lie in bits 35:32. */
static inline uint64_t scan_config(unsigned int event, unsigned int umask)
{
	return (event & 0xff) | umask << 8 | (uint64_t)(event >> 8) << 32;
}

static inline unsigned int scan_event(uint64_t config)
{
	return (config & 0xff) | (config >> 32 & 0xf) << 8;
}

static inline unsigned int scan_umask(uint64_t config)
{
	return config >> 8 & 0xff;
}

#endif /* SCAN_H */
