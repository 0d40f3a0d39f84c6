/* SPDX-License-Identifier: GPL-2.0 */
/* Assigning events to counters. */
#ifndef RAWPMU_COUNT_ASSIGN_H
#define RAWPMU_COUNT_ASSIGN_H

#include "count.h"

/*
 * Turns @set's schedules for an idle machine into ones for this machine as it is, and adds
 * their registers to those that @count has locked. Needs the claim and cpus_read_lock().
 */
int rawpmu_count_assign(struct rawpmu_request *req, struct rawpmu_count *count,
			struct rawpmu_set *set, const struct rawpmu_events *events);

#endif
