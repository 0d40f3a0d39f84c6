/* SPDX-License-Identifier: GPL-2.0 */
/* What probes cannot do is done on the way back to user mode: allocating and waiting. */
#ifndef RAWPMU_TASK_TASK_WORK_H
#define RAWPMU_TASK_TASK_WORK_H

#include "thread.h"

/*
 * Runs the features' task_work hooks before the thread next runs user code. @task is
 * its own: current, or a child that has yet to run. Needs interrupts off.
 */
void rawpmu_task_work_queue(struct rawpmu_thread *thread, struct task_struct *task);

/*
 * Whether current is on its way out. Task work also runs after SIGKILL has been
 * dequeued, when nothing could end a wait.
 */
bool rawpmu_task_is_dying(void);

#endif
