// SPDX-License-Identifier: GPL-2.0
/* Who is asking, and what to tell them when the answer is no. */
#include <linux/cred.h>
#include <linux/kernel.h>
#include <linux/security.h>

#include "request.h"

void rawpmu_explain(struct rawpmu_call *call, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(call->why, sizeof(call->why), format, args);
	va_end(args);
}

static bool both_have(const struct rawpmu_call *call, int cap)
{
	return file_ns_capable(call->file, &init_user_ns, cap) && capable(cap);
}

bool rawpmu_capable(const struct rawpmu_call *call, int cap)
{
	/* As everywhere in the kernel, CAP_SYS_ADMIN includes CAP_PERFMON. */
	return both_have(call, cap) || (cap == CAP_PERFMON && both_have(call, CAP_SYS_ADMIN));
}

int rawpmu_may_count(struct rawpmu_call *call)
{
	return rawpmu_require(call, CAP_PERFMON, "counting");
}

int rawpmu_may_access_msrs(struct rawpmu_call *call)
{
	return rawpmu_require(call, CAP_SYS_RAWIO, "raw MSR access");
}

int rawpmu_require_kernel_data(struct rawpmu_call *call)
{
	int err = rawpmu_require(call, CAP_PERFMON, "kernel-mode data");

	if (!err && security_locked_down(LOCKDOWN_PERF))
		return rawpmu_refuse(call, -EPERM,
				     "kernel lockdown forbids kernel-mode data: ask for user mode only");
	return err;
}

int rawpmu_refuse_context(struct rawpmu_call *call, int error)
{
	if (error == -EUSERS)
		rawpmu_explain(call, "too many open contexts (%d for a user, %d in all): close some",
			       RAWPMU_MAX_USER_CONTEXTS, RAWPMU_MAX_CONTEXTS);
	return error;
}
