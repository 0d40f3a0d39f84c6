/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_ATTACH_H
#define RAWPMU_ATTACH_H

#include "core/request.h"

/* A referenced task by its id in the caller's namespace, 0 being the caller. */
struct task_struct *rawpmu_get_task(struct rawpmu_call *call, pid_t tid);

int rawpmu_attach(struct rawpmu_call *call, struct rawpmu_attach *request);
int rawpmu_detach(struct rawpmu_call *call, struct rawpmu_detach *request);
int rawpmu_get_untraced(struct rawpmu_call *call, struct rawpmu_untraced *request);

/* Needs rawpmu_control_lock. On return no probe is using the context. */
void rawpmu_detach_all(struct rawpmu_context *ctx);

#endif
