/* SPDX-License-Identifier: GPL-2.0 */
/* What a kernel without cgroups does not declare. */
#ifndef RAWPMU_COMPAT_CGROUP_H
#define RAWPMU_COMPAT_CGROUP_H

#include <linux/cgroup.h>

#ifndef CONFIG_CGROUPS
struct cgroup;

static inline struct cgroup *cgroup_get_from_fd(int fd)
{
	return ERR_PTR(-EBADF);
}

static inline int cgroup_path(struct cgroup *cgroup, char *buffer, size_t size)
{
	return -EINVAL;
}

static inline void cgroup_get(struct cgroup *cgroup) {}
static inline void cgroup_put(struct cgroup *cgroup) {}
#endif

#endif
