/* SPDX-License-Identifier: GPL-2.0 */
/* The probes in which tasks join and leave scopes. They exist only while a scope does. */
#ifndef RAWPMU_TASK_JOIN_H
#define RAWPMU_TASK_JOIN_H

#include "scope.h"

/* Both need rawpmu_control_lock. When the second returns, no probe is using the scope. */
int rawpmu_watch_scope(struct rawpmu_scope *scope);
void rawpmu_unwatch_scope(struct rawpmu_scope *scope);

#endif
