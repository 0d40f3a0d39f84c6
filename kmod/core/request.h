/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_CALL_H
#define RAWPMU_CALL_H

#include <linux/capability.h>
#include <linux/rawpmu.h>

/**
 * struct rawpmu_call - one request, through either front door
 * @ctx: the context that it acts on
 * @file: the device or socket, for its opener's credentials
 * @why: the cause of a refusal
 */
struct rawpmu_call {
	struct rawpmu_context *ctx;
	const struct file *file;
	char why[RAWPMU_WHY_SIZE];
};

__printf(2, 3) void rawpmu_explain(struct rawpmu_call *call, const char *format, ...);

/* A macro, so that the compiler sees which error is returned. */
#define rawpmu_refuse(call, error, ...)	(rawpmu_explain(call, __VA_ARGS__), (error))

/* Both opener and caller have @cap in the initial user namespace. */
bool rawpmu_capable(const struct rawpmu_call *call, int cap);

/* The same, as 0 or a refusal that says what @action needs. */
#define rawpmu_require(call, cap, action)					\
	(rawpmu_capable(call, cap) ? 0 :					\
	 rawpmu_refuse(call, -EPERM, action " needs " #cap ": run as root"))

int rawpmu_may_count(struct rawpmu_call *call);
int rawpmu_may_access_msrs(struct rawpmu_call *call);
int rawpmu_require_kernel_data(struct rawpmu_call *call);

/* Passes on the @error of rawpmu_context_open(), with its cause. */
int rawpmu_refuse_context(struct rawpmu_call *call, int error);

#endif
