/* SPDX-License-Identifier: GPL-2.0 */
/* RAWPMU_IOC_ATTACH_TREE. */
#ifndef RAWPMU_TASK_ATTACH_TREE_H
#define RAWPMU_TASK_ATTACH_TREE_H

#include <linux/rawpmu_scope.h>

#include "core/request.h"

int rawpmu_attach_tree(struct rawpmu_request *req, struct rawpmu_attach_tree *args);

#endif
