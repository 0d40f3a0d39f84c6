// SPDX-License-Identifier: LGPL-2.1-or-later
/* The requests that attach more than one process. */
#include <linux/rawpmu_scope.h>
#include <sys/ioctl.h>

#include "context.h"

int rawpmu_attach_tree(struct rawpmu *pmu, pid_t pid)
{
	struct rawpmu_attach_tree request = { .size = sizeof(request), .tid = pid };

	return context_request(pmu, RAWPMU_IOC_ATTACH_TREE, &request);
}

int rawpmu_attach_cgroup(struct rawpmu *pmu, int fd)
{
	struct rawpmu_attach_cgroup request = { .size = sizeof(request), .fd = fd };

	return context_request(pmu, RAWPMU_IOC_ATTACH_CGROUP, &request);
}

int rawpmu_attach_all(struct rawpmu *pmu)
{
	struct rawpmu_attach_all request = { .size = sizeof(request) };

	return context_request(pmu, RAWPMU_IOC_ATTACH_ALL, &request);
}

int64_t rawpmu_get_busy(struct rawpmu *pmu)
{
	struct rawpmu_scope_status status = { .size = sizeof(status) };

	return context_request(pmu, RAWPMU_IOC_SCOPE_STATUS, &status) ? -1 : (int64_t)status.busy;
}
