/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_WORK_H
#define RAWPMU_WORK_H

#include "thread.h"

/*
 * Has the thread catch up before it next runs user code. @task is its own:
 * current, or a child that has yet to run. Needs interrupts off.
 */
void rawpmu_work_queue(struct rawpmu_thread *thread, struct task_struct *task);

/* In task work: waits until its records are in the ring. False if it is ending. */
bool rawpmu_work_wait(struct rawpmu_thread *thread);

/* Whether the thread waits for its reader, so that its records need not be dropped. */
bool rawpmu_work_waits(const struct rawpmu_thread *thread);

/* Ends all waiting for the contexts that this dead process opened. */
void rawpmu_work_opener_exited(struct task_struct *task);

#endif
