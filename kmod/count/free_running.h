/* SPDX-License-Identifier: GPL-2.0 */
/* Adding up the registers that count all the time. */
#ifndef RAWPMU_COUNT_FREE_RUNNING_H
#define RAWPMU_COUNT_FREE_RUNNING_H

#include "count.h"

/* Refuses with EOPNOTSUPP if none of the CPUs has one of @wanted. Needs cpus_read_lock(). */
int rawpmu_free_check(struct rawpmu_request *req, struct rawpmu_count *count, unsigned long wanted);

/* The rest act on this CPU, with interrupts off. */

/* Looks for those of @wanted that it has not found yet. */
void rawpmu_free_find(struct rawpmu_free_state *state, unsigned long wanted);

/*
 * Decides which registers of energy this CPU reads, from what all the CPUs have found.
 * The totals must be up to date, and no CPU may come or go meanwhile.
 */
void rawpmu_free_choose_reader(struct rawpmu_count *count);

void rawpmu_free_start(struct rawpmu_free_state *state, unsigned long wanted);

/* Like rawpmu_arch_counters_collect(). */
u32 rawpmu_free_collect(struct rawpmu_free_state *state, const struct rawpmu_set *set, u64 *totals,
			u64 *more_totals);

void rawpmu_free_add_time(const struct rawpmu_free_state *state, struct rawpmu_totals *totals,
			  u64 time_ns);

#endif
