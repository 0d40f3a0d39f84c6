/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_SNAPSHOT_H
#define RAWPMU_SNAPSHOT_H

#include "core/request.h"

int rawpmu_snapshot(struct rawpmu_call *call, struct rawpmu_snapshot_request *request);

#endif
