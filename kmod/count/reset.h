/* SPDX-License-Identifier: GPL-2.0 */
/* RAWPMU_IOC_COUNT_RESET. */
#ifndef RAWPMU_COUNT_RESET_H
#define RAWPMU_COUNT_RESET_H

#include <linux/rawpmu_count.h>

#include "core/request.h"

int rawpmu_count_reset(struct rawpmu_call *call, struct rawpmu_count_reset *request);

#endif
