/* SPDX-License-Identifier: GPL-2.0 */
/* What we need of cgroups, in a kernel without them too. */
#ifndef RAWPMU_COMPAT_CGROUP_H
#define RAWPMU_COMPAT_CGROUP_H

#include <linux/cgroup.h>

#ifdef CONFIG_CGROUPS
static inline bool rawpmu_cgroup_is_removed(const struct cgroup *cgroup)
{
	return !(READ_ONCE(cgroup->self.flags) & CSS_ONLINE);
}
#else
struct cgroup;

static inline bool rawpmu_cgroup_is_removed(const struct cgroup *cgroup)
{
	return true;
}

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
