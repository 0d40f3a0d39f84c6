/* SPDX-License-Identifier: GPL-2.0 */
/* A request from user space: who may make it, and why it was refused. */
#ifndef RAWPMU_CORE_REQUEST_H
#define RAWPMU_CORE_REQUEST_H

#include <linux/capability.h>
#include <linux/rawpmu.h>

/**
 * struct rawpmu_request - one ioctl or netlink message
 * @ctx: the context that it acts on
 * @file: the device or socket, for its opener's credentials
 * @why: the cause of a refusal
 */
struct rawpmu_request {
	struct rawpmu_context *ctx;
	const struct file *file;
	char why[RAWPMU_WHY_SIZE];
};

__printf(2, 3) void rawpmu_explain(struct rawpmu_request *req, const char *format, ...);

/* A macro, so that the compiler sees which error is returned. */
#define rawpmu_refuse(req, error, ...)	(rawpmu_explain(req, __VA_ARGS__), (error))

/* Whether both the opener and the caller have @cap in the initial user namespace. */
bool rawpmu_capable(const struct rawpmu_request *req, int cap);

/* Returns 0 if they have, and otherwise a refusal that says what @action needs. */
#define rawpmu_require(req, cap, action)					\
	(rawpmu_capable(req, cap) ? 0 :					\
	 rawpmu_refuse(req, -EPERM, action " needs " #cap ": run as root"))

/* These return 0 or a refusal. Raw MSRs are also refused where the family has none. */
int rawpmu_may_count(struct rawpmu_request *req);
int rawpmu_may_access_msrs(struct rawpmu_request *req);
int rawpmu_require_kernel_data(struct rawpmu_request *req);

#endif
