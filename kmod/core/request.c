// SPDX-License-Identifier: GPL-2.0
/* Permission checks, and the text of a refusal. */
#include <linux/cred.h>
#include <linux/kernel.h>
#include <linux/security.h>

#include "request.h"

void rawpmu_explain(struct rawpmu_request *req, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(req->why, sizeof(req->why), format, args);
	va_end(args);
}

static bool both_have(const struct rawpmu_request *req, int cap)
{
	return file_ns_capable(req->file, &init_user_ns, cap) && capable(cap);
}

bool rawpmu_capable(const struct rawpmu_request *req, int cap)
{
	/* As everywhere in the kernel, CAP_SYS_ADMIN includes CAP_PERFMON. */
	return both_have(req, cap) || (cap == CAP_PERFMON && both_have(req, CAP_SYS_ADMIN));
}

int rawpmu_may_count(struct rawpmu_request *req)
{
	return rawpmu_require(req, CAP_PERFMON, "counting");
}

int rawpmu_may_access_msrs(struct rawpmu_request *req)
{
	if (!RAWPMU_HAS_MSRS)
		return rawpmu_refuse(req, -ENODEV, "this CPU has no raw MSRs: only x86 and arm64 do");
	return rawpmu_require(req, CAP_SYS_RAWIO, "raw MSR access");
}

int rawpmu_require_kernel_data(struct rawpmu_request *req)
{
	int err = rawpmu_require(req, CAP_PERFMON, "kernel-mode data");

	if (!err && security_locked_down(LOCKDOWN_PERF))
		return rawpmu_refuse(req, -EPERM,
				     "kernel lockdown forbids kernel-mode data: ask for user mode only");
	return err;
}
