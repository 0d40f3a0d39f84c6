/* SPDX-License-Identifier: GPL-2.0 */
/* Running contexts' schedules on each CPU. */
#ifndef RAWPMU_COUNT_CPU_H
#define RAWPMU_COUNT_CPU_H

#include "count.h"

int rawpmu_count_init(void);
void rawpmu_count_exit(void);

/* Both need rawpmu_control_lock and cpus_read_lock(), and so does the next. */
void rawpmu_count_activate(struct rawpmu_count *count);
void rawpmu_count_deactivate(struct rawpmu_count *count);

/* Gives each register of energy a CPU that reads it, after a set was added. */
void rawpmu_count_choose_readers(struct rawpmu_count *count);

/* Makes every CPU run @set. It needs no lock, and @count may be closed. */
void rawpmu_count_switch(struct rawpmu_count *count, struct rawpmu_set *set);

/* The rest act on this CPU, with interrupts off. */

/* Brings @count's totals for this CPU, and for the thread that it runs, up to date. */
void rawpmu_count_collect(struct rawpmu_count *count);

/* Starts counting a thread of the current task, and stops counting all of them. */
void rawpmu_count_load(struct rawpmu_counted *thread);
void rawpmu_count_unload(void);

/* Frees the counters of the current task and of @count for a test, and starts them again. */
void rawpmu_count_make_way(struct rawpmu_count *count);
void rawpmu_count_go_on(struct rawpmu_count *count);

/* Counts for the cgroups that have @task, which is current or about to be, and for no other. */
void rawpmu_count_follow_cgroups(struct task_struct *task);

#endif
