/* SPDX-License-Identifier: GPL-2.0 */
/* RAWPMU_IOC_ATTACH. */
#ifndef RAWPMU_TASK_ATTACH_H
#define RAWPMU_TASK_ATTACH_H

#include "core/request.h"

int rawpmu_attach(struct rawpmu_request *req, struct rawpmu_attach *args);

#endif
