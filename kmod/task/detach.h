/* SPDX-License-Identifier: GPL-2.0 */
/* Letting threads go. */
#ifndef RAWPMU_TASK_DETACH_H
#define RAWPMU_TASK_DETACH_H

#include "core/context.h"

/* RAWPMU_IOC_DETACH and RAWPMU_IOC_UNTRACED. */
int rawpmu_detach(struct rawpmu_request *req, struct rawpmu_detach *args);
int rawpmu_get_untraced(struct rawpmu_request *req, struct rawpmu_untraced *args);

/* Undoes the attach that is under way, children included. */
void rawpmu_undo_attach(struct rawpmu_request *req);

/* Ends the threads that are no longer in the context's scope. It may sleep. */
void rawpmu_detach_leavers(struct rawpmu_context *ctx);

/* The rest need rawpmu_control_lock. */

/* Ends a list of unlinked threads. Even with none, each CPU loads its threads afresh. */
void rawpmu_end_threads(struct list_head *unlinked, enum rawpmu_end_reason reason);

/* For closing. On return, no probe is using the context. */
void rawpmu_detach_close(struct rawpmu_context *ctx);

#endif
