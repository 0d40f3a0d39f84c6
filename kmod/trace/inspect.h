/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_TRACE_INSPECT_H
#define RAWPMU_TRACE_INSPECT_H

#include "trace.h"

/* Fills in the inspection of a snapshot that has its branches. May sleep. */
void rawpmu_inspect(struct task_struct *task, const struct rawpmu_traced *traced,
		    struct rawpmu_snapshot *snapshot);

#endif
