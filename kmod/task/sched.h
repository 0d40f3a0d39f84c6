/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_SCHED_H
#define RAWPMU_SCHED_H

#include <linux/percpu.h>

/* The traced thread that this CPU has loaded. Stable while interrupts are off. */
DECLARE_PER_CPU(struct rawpmu_thread *, rawpmu_traced);

/*
 * Unloading moves all that the hardware holds for the current task into its
 * struct rawpmu_threads, and loading resumes with those that are linked now.
 * Both need interrupts off.
 */
void rawpmu_sched_unload(void);
void rawpmu_sched_load(void);

/* Makes every CPU see the links as they are now, and waits for running probes. */
void rawpmu_sched_sync(void);

/* Tells monitors that the loaded thread must do without the recorder. */
void rawpmu_sched_recorder_taken(void);

#endif
