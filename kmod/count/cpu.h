/* SPDX-License-Identifier: GPL-2.0 */
/* Running contexts' schedules on each CPU. */
#ifndef RAWPMU_COUNT_CPU_H
#define RAWPMU_COUNT_CPU_H

#include "count.h"

int rawpmu_count_init(void);
void rawpmu_count_exit(void);

/* Both need rawpmu_control_lock and cpus_read_lock(). */
void rawpmu_count_activate(struct rawpmu_count *count);
void rawpmu_count_deactivate(struct rawpmu_count *count);

/* The rest act on this CPU, with interrupts off. */

/* Brings @count's totals for this CPU, and for the thread that it runs, up to date. */
void rawpmu_count_collect(struct rawpmu_count *count);

/* Starts counting a thread of the current task, and stops counting all of them. */
void rawpmu_count_load(struct rawpmu_counted *thread);
void rawpmu_count_unload(void);

#endif
