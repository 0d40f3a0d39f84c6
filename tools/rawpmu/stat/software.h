/* SPDX-License-Identifier: GPL-2.0 */
/* Linux's software events, such as page-faults, during one run of rawpmu stat. */
#ifndef STAT_SOFTWARE_H
#define STAT_SOFTWARE_H

#include "stat/result.h"
#include "stat/schedule.h"

struct stat_software {
	const struct stat_request *request;
	struct software_counter *counters;
	size_t nr_counters;
};

/*
 * Starts counting one of the schedule's counts, or exits. For CMD, it must come after
 * child_take_signals(): every child of ours that calls exec from then on is counted.
 */
void software_start(struct stat_software *software, const struct rawpmu_event *event, size_t count);

/* Adds to the row what was counted since its previous read. */
void software_read(struct stat_software *software, size_t count, struct stat_row *row);

void software_end(struct stat_software *software);

#endif /* STAT_SOFTWARE_H */
