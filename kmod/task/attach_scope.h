/* SPDX-License-Identifier: GPL-2.0 */
/* RAWPMU_IOC_ATTACH_CGROUP, RAWPMU_IOC_ATTACH_ALL and RAWPMU_IOC_SCOPE_STATUS. */
#ifndef RAWPMU_TASK_ATTACH_SCOPE_H
#define RAWPMU_TASK_ATTACH_SCOPE_H

#include <linux/rawpmu_scope.h>

#include "core/request.h"

int rawpmu_attach_cgroup(struct rawpmu_request *req, struct rawpmu_attach_cgroup *args);
int rawpmu_attach_all(struct rawpmu_request *req, struct rawpmu_attach_all *args);
int rawpmu_get_scope_status(struct rawpmu_request *req, struct rawpmu_scope_status *args);

#endif
