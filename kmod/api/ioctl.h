/* SPDX-License-Identifier: GPL-2.0 */
/* The ioctls of /dev/rawpmu. */
#ifndef RAWPMU_API_IOCTL_H
#define RAWPMU_API_IOCTL_H

#include <linux/spinlock.h>

#include "core/request.h"

/**
 * struct rawpmu_file - the private data of an open /dev/rawpmu
 * @ctx: its context
 * @msrs_only: it is /dev/rawpmu-msr
 * @why_lock: guards the rest
 * @refused_tid: the thread that made the latest request that failed
 * @why: the cause of that, for RAWPMU_IOC_WHY
 */
struct rawpmu_file {
	struct rawpmu_context *ctx;
	bool msrs_only;
	spinlock_t why_lock;
	pid_t refused_tid;
	char why[RAWPMU_WHY_SIZE];
};

long rawpmu_ioctl(struct file *file, unsigned int cmd, unsigned long arg);

#endif
