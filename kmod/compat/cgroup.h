/* SPDX-License-Identifier: GPL-2.0 */
/* What a kernel without cgroups does not declare. */
#ifndef RAWPMU_COMPAT_CGROUP_H
#define RAWPMU_COMPAT_CGROUP_H

#include <linux/cgroup.h>

#ifndef CONFIG_CGROUPS
#define cgroup_get_from_fd(fd)			((struct cgroup *)ERR_PTR(-EBADF))
#define cgroup_path(cgroup, buffer, size)	0
#define cgroup_get(cgroup)			((void)(cgroup))
#define cgroup_put(cgroup)			((void)(cgroup))
#define task_under_cgroup_hierarchy(task, top)	true
#endif

#endif
