/* SPDX-License-Identifier: GPL-2.0 */
/* Telling each CPU when its task changes cgroup, for as long as a context counts one. */
#ifndef RAWPMU_COUNT_CGROUP_H
#define RAWPMU_COUNT_CGROUP_H

#include "count.h"

/*
 * Before @count is activated, and after it is deactivated. They hold its cgroup meanwhile,
 * and do nothing if it has none. Both need rawpmu_control_lock, without cpus_read_lock().
 */
int rawpmu_count_watch_cgroup(const struct rawpmu_count *count);
void rawpmu_count_unwatch_cgroup(const struct rawpmu_count *count);

#endif
