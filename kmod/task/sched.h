/* SPDX-License-Identifier: GPL-2.0 */
/* Handing the hardware to followed threads while they run. */
#ifndef RAWPMU_TASK_SCHED_H
#define RAWPMU_TASK_SCHED_H

#include <linux/sched.h>

/*
 * Unloading moves all that the hardware holds for the current task into its
 * threads' state, and loading resumes with the threads that are linked now.
 * Both need interrupts off.
 */
void rawpmu_sched_unload(void);
void rawpmu_sched_load(void);

/* Makes every CPU see the links as they are now, and waits for running probes. */
void rawpmu_sched_sync(void);

void rawpmu_probe_switch(void *data, bool preempt, struct task_struct *prev,
			 struct task_struct *next, unsigned int prev_state);

#endif
