/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the cgroup that the user means. */
#ifndef CGROUP_H
#define CGROUP_H

/* Returns a descriptor of its directory, or dies. */
int open_cgroup(const char *name);

#endif /* CGROUP_H */
