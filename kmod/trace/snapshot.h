/* SPDX-License-Identifier: GPL-2.0 */
/* RAWPMU_IOC_SNAPSHOT. */
#ifndef RAWPMU_TRACE_SNAPSHOT_H
#define RAWPMU_TRACE_SNAPSHOT_H

#include "core/request.h"

int rawpmu_snapshot(struct rawpmu_request *req, struct rawpmu_snapshot_request *args);

#endif
