/* SPDX-License-Identifier: GPL-2.0 */
/* The probes are registered only while some context follows threads. */
#ifndef RAWPMU_TASK_PROBES_H
#define RAWPMU_TASK_PROBES_H

#include "core/context.h"

/*
 * Starting fixes the context's set-up, registers the probes and starts its features.
 * Stopping undoes that once it has no thread. Both need rawpmu_control_lock.
 */
int rawpmu_start_following(struct rawpmu_context *ctx);
void rawpmu_stop_following(struct rawpmu_context *ctx);

#endif
